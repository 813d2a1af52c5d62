"""drypool catalog, as a user calls it."""

import json

import pytest
from support import drypool


def ask(*arguments):
    return json.loads(drypool("catalog", *arguments, "--json").stdout)


def column(rows, key, value):
    return {row[key]: row[value] for row in rows}


def test_mig_sizes_are_spelt_as_each_cloud_takes_them():
    gke = {"1g.5gb": 7, "2g.10gb": 3, "3g.20gb": 2, "7g.40gb": 1}
    aks = {"MIG1g": 7, "MIG2g": 3, "MIG3g": 2, "MIG4g": 1, "MIG7g": 1}
    assert column(ask("mig", "nvidia-tesla-a100"), "size", "instances_per_gpu") == gke
    assert column(ask("mig", "standard_nd96asr_v4"), "size", "instances_per_gpu") == aks
    assert column(ask("mig", "p4d.24xlarge"), "size", "instances_per_gpu") == {**gke, "1g.10gb": 4}


def test_a_gpu_is_found_in_every_cloud_by_a_whole_word():
    assert {row["cloud"] for row in ask("gpus", "a100")} == {"aks", "eks", "gke"}
    assert {row["accelerator"] for row in ask("machines", "a10")} == {"A10"}
    assert {row["cloud"] for row in ask("machines", "t4", "--cloud", "eks")} == {"eks"}


def test_machines_are_found_by_pattern():
    counts = column(ask("machines", "a2-highgpu-*"), "name", "count")
    assert counts == {f"a2-highgpu-{count}g": count for count in (1, 2, 4, 8)}


def test_topologies_come_with_their_node_counts():
    v5e = column(ask("topologies", "ct5lp-hightpu-4t"), "topology", "nodes")
    assert v5e == {"2x2": 1, "2x4": 2, "4x4": 4, "4x8": 8, "8x8": 16, "8x16": 32, "16x16": 64}
    (cube,) = [row for row in ask("topologies", "tpu7x") if row["topology"] == "4x4x4"]
    assert (cube["nodes"], cube["placement"], cube["usd_per_hour"]) == (16, "workload policy", 16 * 48)


def test_zones_tell_the_known_from_the_unconfirmed():
    tpu = ask("zones", "tpu7x-standard-4t")
    assert [zone for row in tpu for zone in row["zones"]] == ["us-central1-c"]
    assert "us-east1-b" in column(tpu, "region", "unconfirmed")["us-east1"]
    assert column(ask("zones", "p4d.24xlarge"), "region", "zones")["eu-west-1"] == ["eu-west-1c"]
    assert column(ask("zones", "Standard_ND96asr_v4"), "region", "zones")["eastus"] == []


def test_a_retired_gpu_has_zones_only_as_of_an_earlier_day():
    assert drypool("catalog", "zones", "nvidia-tesla-k80", check=False).returncode == 1
    assert ask("zones", "nvidia-tesla-k80", "--as-of", "2023-01-01")


def test_prices_are_by_machine_and_by_accelerator():
    (machine,) = ask("prices", "p4d.24xlarge")
    assert machine["usd_per_accelerator_hour"] == pytest.approx(machine["usd_per_hour"] / 8, abs=1e-4)
    assert ask("prices", "nvidia-tesla-t4")[0]["usd_per_hour"] == 0.35
    assert "usd_per_hour" not in ask("prices", "a4x-highgpu-4g")[0]


def test_the_table_has_a_heading_and_the_same_rows():
    heading, *lines = drypool("catalog", "mig", "a2-highgpu-1g").stdout.splitlines()
    assert heading.split() == ["CLOUD", "GPU", "SIZE", "INSTANCES_PER_GPU", "MEMORY_GB"]
    assert [line.split() for line in lines] == [
        [str(v) for v in row.values()] for row in ask("mig", "a2-highgpu-1g")
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["mig", "a2-higgpu-1g"], 1, "Did you mean 'a2-highgpu-1g'?"),
        (["mig", "t4"], 1, "no MIG size for 't4'"),
        (["mig", "g4-standard-6"], 1, "no MIG size"),
        (["zones"], 2, "takes one name"),
        (["gpus", "--cloud", "gcp"], 2, "aks, eks or gke"),
        (["gpus", "--as-of", "soon"], 2, "takes a date"),
    ],
)
def test_a_question_without_an_answer_says_why(arguments, status, words):
    result = drypool("catalog", *arguments, check=False)
    assert (result.returncode, result.stdout) == (status, "")
    assert words in result.stderr
