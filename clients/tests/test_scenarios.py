"""Scenarios against real clients: shortages under Terraform, replays with the SDKs, and the manual's recipes."""

import json
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import pytest
import yaml
from support import EXAMPLES, ROOT, drypool, need, offline, run, run_exec

ACCOUNT = EXAMPLES / "account.yaml"
REPLAYS = Path(__file__).parent / "replays"
CLOUDS = ["aks", "eks", "gke"]


@pytest.mark.parametrize("cloud", CLOUDS)
def test_sdks_under_the_built_in_scenarios(cloud):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", REPLAYS / f"on_{cloud}.py"]
    run_exec(*command, flags=("--ephemeral", "--scenario", ACCOUNT))


def test_each_replay_has_a_test_and_a_row_in_the_manual():
    tests = "".join(path.read_text() for path in REPLAYS.glob("on_*.py"))
    manual = (ROOT / "docs" / "scenarios.md").read_text()
    replays = [one for one in json.loads(drypool("scenario", "list", "--json").stdout) if "source" in one]
    assert len(replays) >= 10
    for replay in replays:
        assert f"def test_{replay['name'].replace('-', '_')}(" in tests
        assert f"| `{replay['name']}` | {replay['about']} |" in manual
        assert replay["source"] in drypool("scenario", "show", replay["name"]).stdout


@pytest.mark.parametrize(
    ("cloud", "scenario", "message"),
    [
        ("aks", "gpu-stockout", "We do not have sufficient capacity for the requested VM size in this zone"),
        pytest.param(
            "aks",
            "no-gpu-quota",
            "Insufficient vcpu quota requested 48, remaining 0 for family",
            marks=pytest.mark.slow,
        ),
        ("eks", "gpu-stockout", "We currently do not have sufficient g5.xlarge capacity"),
        pytest.param(
            "eks",
            "no-gpu-quota",
            "more vCPU capacity than your current vCPU limit of 0",
            marks=pytest.mark.slow,
        ),
        ("gke", "gpu-stockout", "does not have enough resources available to fulfill the request"),
        (
            "gke",
            "no-gpu-quota",
            'Insufficient regional quota to satisfy request: resource "NVIDIA_A100_GPUS"',
        ),
    ],
)
def test_terraform_fails_in_a_shortage_and_recovers(cloud, scenario, message, tmp_path):
    need("terraform")
    folder = shutil.copytree(EXAMPLES / f"pools-only-{cloud}", tmp_path / "module")
    script = """
        apply() { terraform apply -auto-approve -no-color > "$1.log" 2>&1; echo $? > "$1.exit"; }
        look() { curl -fsS "$DRYPOOL_URL/_drypool/pools" > "$1.json"; }
        terraform init -no-color && apply short && look short || exit
        curl -fsS -X DELETE "$DRYPOOL_URL/_drypool/scenarios"
        apply lifted
        if pool=$(grep -o '/subscriptions/[^"]*/agentPools/gpu' lifted.log | head -1) && [ "$(cat lifted.exit)" != 0 ]; then
            curl -fsS -X DELETE -H 'Authorization: Bearer test' "https://management.azure.com$pool?api-version=2025-10-01"
            apply deleted
        fi
        look end
    """
    result = run_exec(
        "sh", "-c", script, flags=("--ephemeral", "--scenario", ACCOUNT, "--scenario", scenario), cwd=folder
    )

    def outcome(step):
        return int((folder / f"{step}.exit").read_text()), " ".join(
            (folder / f"{step}.log").read_text().split()
        )

    def running(step):
        pools = json.loads((folder / f"{step}.json").read_text())["pools"]
        return {pool["name"] for pool in pools if pool["state"] == "running" and pool["nodes"] == 2}

    status, log = outcome("short")
    if (cloud, scenario) == ("gke", "gpu-stockout"):
        # Google's provider drops the operation's error when the pool exists, so only exec's summary has it.
        assert message in result.stderr
        message = 'NodePool gpu was created in the error state "ERROR"'
    assert status == 1 and message in log.replace('\\"', '"'), log
    assert running("short") == {"cpu"}

    status, log = outcome("lifted")
    if (cloud, scenario) == ("aks", "gpu-stockout"):
        assert status == 1 and "needs to be imported into the State" in log, log
        status, log = outcome("deleted")
    assert status == 0, log
    assert running("end") == {"cpu", "gpu"}


def test_a_delayed_request_blocks_no_other(serve):
    server = serve()
    clusters = "https://container.googleapis.com/v1/projects/{}/locations/-/clusters"
    server.control("POST", "faults", {"tenant": "slow", "effect": "latency", "delay": "1h"})
    with ThreadPoolExecutor() as threads:
        held = threads.submit(server.request, "GET", clusters.format("slow"))
        while server.control("GET", "faults")["faults"][0]["fired"] == 0:
            assert not held.done()
        assert server.request("GET", clusters.format("other")).status == 200
        assert not held.done()
        assert server.stop() == 0


def test_one_seed_and_the_manual_clock_give_the_same_answers(serve):
    aks = (
        "https://management.azure.com/subscriptions/00000000-0000-4000-8000-000000000001/resourceGroups/platform"
        "/providers/Microsoft.ContainerService/managedClusters/main/agentPools/gpu?api-version=2025-10-01"
    )
    eks = "https://eks.us-west-2.amazonaws.com/clusters/main/node-groups"
    gke = "https://container.googleapis.com/v1/projects/demo/locations/us-central1-a/clusters/main/nodePools"
    signed = {"Authorization": "AWS4-HMAC-SHA256 Credential=123456789012/20260101/us-west-2/eks/aws4_request"}
    group = {
        "nodegroupName": "gpu",
        "subnets": ["subnet-0a1a1a1a1a1a1a1a1"],
        "nodeRole": "arn:aws:iam::123456789012:role/nodes",
    }
    writes = [
        ("PUT", aks, {"properties": {"vmSize": "Standard_NC4as_T4_v3"}}),
        ("POST", eks, group, signed),
        ("POST", gke, {"nodePool": {"name": "gpu", "initialNodeCount": 1}}),
    ]
    reads = [
        ("GET", aks),
        ("GET", f"{eks}/gpu", None, signed),
        ("GET", f"{gke}/gpu"),
        ("GET", "/_drypool/nodes"),
    ]
    requests = [*writes, *reads, ("POST", "/_drypool/clock/advance", {"by": "1h"}), *reads * 5]

    def answers(seed):
        server = serve("--seed", seed, "--clock", "manual", "--scenario", ACCOUNT)
        server.control("POST", "faults", {"operation": "pool.get", "effect": "error", "probability": 0.3})
        got = [server.request(*request) for request in requests]
        return [(one.status, one.text, [h for h in one.headers.items() if h[0] != "Date"]) for one in got]

    first = answers(7)
    assert {status for status, _, _ in first} == {200, 201, 500}
    assert answers(7) == first
    assert answers(8) != first


def test_a_bad_scenario_stops_the_start(tmp_path):
    (tmp_path / "mine.yaml").write_text("stock:\n  - {machine: a3-higpu-8g, nodes: 0}\n")
    result = run_exec(
        "touch", "ran", flags=("--ephemeral", "--scenario", "mine.yaml"), cwd=tmp_path, check=False
    )
    assert result.returncode != 0 and not (tmp_path / "ran").exists()
    assert (
        'mine.yaml:2: stock[0].machine: unknown machine "a3-higpu-8g"; did you mean "a3-highgpu-8g"?'
        in result.stderr
    )


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.S | re.M)


def test_another_validator_agrees_with_drypool(tmp_path):
    schema = json.loads(drypool("scenario", "schema").stdout)
    assert schema == json.loads((ROOT / "fixtures" / "scenarios" / "schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    good = [path.read_text() for path in (ACCOUNT, *(ROOT / "fixtures" / "scenarios").glob("*.yaml"))]
    good += blocks((ROOT / "docs" / "scenarios.md").read_text(), "yaml")
    bad = [
        "fault: []",
        "faults: [{effect: latency}]",
        "faults: [{effect: busy, size: 1}]",
        "faults: [{effect: error, status: soon}]",
        "faults: [{effect: polls, polls: 1, status: 500}]",
        "quotas: [{limit: -1}]",
        "nodes: [{ready_after: soon}]",
    ]
    for text in good + bad:
        (tmp_path / "one.yaml").write_text(text)
        ours = drypool("scenario", "check", tmp_path / "one.yaml", check=False)
        theirs = jsonschema.Draft202012Validator(schema).is_valid(yaml.safe_load(text))
        assert (ours.returncode == 0) == theirs == (text in good), text + ours.stderr


PREAMBLE, *RECIPES = (ROOT / "docs" / "recipes.md").read_text().split("\n## ")


@pytest.mark.parametrize(
    "recipe", RECIPES, ids=[re.sub(r"\W+", "-", r.split("\n")[0].lower()) for r in RECIPES]
)
def test_recipe(recipe, tmp_path):
    for scenario in blocks(PREAMBLE + recipe, "yaml"):
        (tmp_path / scenario.split()[1]).write_text(scenario)
    (commands,), (expected,) = blocks(recipe, "sh"), blocks(recipe, "text")
    for program in set(re.findall(r"\b(aws|az|gcloud|curl) ", commands)):
        need(program)

    script = "\n".join(["exec 2>&1", *blocks(PREAMBLE, "sh"), commands])
    output = run(*offline(), "bash", "-ec", script, cwd=tmp_path).stdout
    for line in expected.splitlines():
        assert line in output
