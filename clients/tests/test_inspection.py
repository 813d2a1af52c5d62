"""`drypool journal`, `cost`, `clock` and `snapshot` against a running server."""

import base64
import json
import shutil

import fleet
import pytest
from support import DRYPOOL, EXAMPLES, drypool, need, run_exec


def ask(server, *arguments, **options):
    return drypool(*arguments, "--url", server.url, **options)


def test_the_journal_prints_as_a_table_and_as_json_lines(server):
    fleet.make_fleet(server)
    refused = server.request(
        "POST", f"{fleet.GKE}/research/nodePools", fleet.gke_pool("typo", "n2-standard-7")
    )

    heading, row = ask(server, "journal", "--problem", "--cloud", "gke").stdout.splitlines()
    assert heading.startswith("SEQ")
    assert row.split()[-3:] == ["typo", "400", refused.headers["X-Drypool-Rule"]]

    lines = ask(server, "journal", "--format", "jsonl", "--operation", "pool.create", "--status", "2*").stdout
    created = {json.loads(line)["resource"] for line in lines.splitlines()}
    assert created == fleet.NAMES - {"system", "default-pool"}


def test_a_journal_that_dropped_entries_says_so(serve):
    server = serve("--journal-size", "3")
    fleet.make_gke(server)
    assert "dropped older entries" in ask(server, "journal", "--format", "case").stderr


def test_an_exported_case_replays_on_another_server_and_notices_a_difference(serve, tmp_path):
    server = serve()
    fleet.make_fleet(server)
    rule = server.request("POST", f"{fleet.GKE}/research/nodePools", fleet.gke_pool("typo", "n2-standard-7"))
    cluster = fleet.send(server, "GET", f"{fleet.EKS}/training", headers=fleet.signed("eks")).json["cluster"]
    learnt_from_a_read = {"GroupId.1": cluster["resourcesVpcConfig"]["clusterSecurityGroupId"]}
    fleet.aws_query(server, "ec2", None, Action="DescribeSecurityGroups", **learnt_from_a_read)
    server.control("PUT", "clock", {"mode": "manual"})
    fleet.send(server, "DELETE", f"{fleet.AKS}/agentPools/a100{fleet.AKS_VERSION}")
    assert (
        server.request("PUT", f"{fleet.AKS}/agentPools/a100{fleet.AKS_VERSION}", {"properties": {}}).status
        == 409
    )
    server.control("PUT", "clock", {"mode": "instant"})
    assert server.request("GET", f"{fleet.AKS}/agentPools/a100{fleet.AKS_VERSION}").status == 404
    file = tmp_path / "case.json"
    file.write_text(ask(server, "journal", "--format", "case").stdout)

    other = serve()
    for _ in range(2):
        assert "3 passed" in ask(other, "conform", "cases", file).stdout
    assert {pool["name"] for pool in other.control("GET", "pools")["pools"]} == fleet.NAMES - {"a100"}

    lenient = serve("--allow", rule.headers["X-Drypool-Rule"])
    assert ask(lenient, "conform", "cases", file, check=False).returncode == 1


def test_cost_is_labelled_an_estimate_and_names_a_missing_price(serve):
    server = serve("--allow", "*")
    fleet.make_gke(server)
    fleet.send(server, "POST", f"{fleet.GKE}/research/nodePools", fleet.gke_pool("future", "z9-standard-4"))

    report = ask(server, "cost").stdout
    assert "An estimate" in report and "no known price: z9-standard-4" in report
    assert "no price" in next(line for line in report.splitlines() if "future" in line)
    assert json.loads(ask(server, "cost", "--json", "--tenant", "nobody").stdout)["pools"] == []


def test_a_snapshot_moves_a_state_to_another_server(serve, tmp_path):
    source, target, file = (
        serve("--as-of", "2026-11-01"),
        serve("--state", tmp_path / "state"),
        tmp_path / "bug.json",
    )
    fleet.make_fleet(source)
    ask(source, "snapshot", "save", file)

    assert "taken with --as-of 2026-11-01" in ask(target, "snapshot", "restore", file).stderr
    for route in ["pools", "nodes", "cost"]:
        assert target.control("GET", route) == source.control("GET", route)
    cluster = fleet.send(target, "GET", f"{fleet.EKS}/training", headers=fleet.signed("eks")).json["cluster"]
    assert (
        base64.b64decode(cluster["certificateAuthority"]["data"]).decode()
        == target.control("GET", "env")["ca_pem"]
    )
    target.stop()
    assert serve("--state", tmp_path / "state").control("GET", "pools") == source.control("GET", "pools")


def test_a_snapshot_may_be_larger_than_other_bodies(server):
    for number in range(6):
        server.request(
            "PUT",
            f"{fleet.GROUP}{number}?api-version=2023-07-01",
            {"location": "eastus", "managedBy": "x" * 2**20},
        )
    snapshot = ask(server, "snapshot", "save", "-").stdout
    assert len(snapshot) > 4 * 2**20

    server.control("POST", "reset")
    ask(server, "snapshot", "restore", "-", input=snapshot)
    assert ask(server, "snapshot", "save", "-").stdout == snapshot


@pytest.mark.parametrize(
    "content, cause",
    [(None, "No such file"), (b"", "is not JSON"), (b"\x1f\x8b\x00", "not text"), (b"{}", "not a drypool")],
)
def test_a_bad_snapshot_file_is_named_with_the_cause(server, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "bad.json").write_bytes(content)
    result = ask(server, "snapshot", "restore", tmp_path / "bad.json", check=False)
    assert result.returncode == 1 and "bad.json" in result.stderr and cause in result.stderr


def test_an_exported_case_expects_a_late_failure_and_leaves_injected_errors_out(serve, tmp_path):
    server = serve("--scenario", "gpu-stockout")
    server.control("POST", "faults", {"operation": "pool.get", "effect": "throttle"})
    fleet.make_aks(server)
    assert server.request("GET", f"{fleet.AKS}/agentPools/a100{fleet.AKS_VERSION}").status == 429
    file = tmp_path / "case.json"
    file.write_text(ask(server, "journal", "--format", "case").stdout)

    ask(serve("--scenario", "gpu-stockout"), "conform", "cases", file)
    assert "no operation failed" in ask(serve(), "conform", "cases", file, check=False).stdout


@pytest.mark.slow
@pytest.mark.parametrize("example", ["aks-mig", "eks-gpu", "gke-gpu-tpu"])
def test_what_terraform_sent_replays_as_a_case(tmp_path, example):
    need("terraform")
    shutil.copy(EXAMPLES / example / "main.tf", tmp_path)
    script = "terraform init && terraform apply -auto-approve && drypool journal --format case > case.json"
    run_exec("sh", "-c", script, cwd=tmp_path)
    assert "1 passed" in run_exec(DRYPOOL, "conform", "cases", tmp_path / "case.json").stdout


def test_the_clock_is_shown_for_each_tenant_that_has_its_own(serve):
    server = serve("--seed", "1")
    assert ask(server, "clock").stdout == "2026-12-01T00:00:00.000Z (instant)\n"
    server.control("PUT", "clock", {"mode": "manual", "tenant": "demo"})
    assert (
        ask(server, "clock", "--tenant", "demo", "--advance", "1h").stdout
        == "2026-12-01T01:00:00.000Z (manual)\n"
    )
    assert ask(server, "clock", "--advance", "1m").stdout.splitlines() == [
        "2026-12-01T01:01:00.000Z (manual)  demo",
        "2026-12-01T00:01:00.000Z (instant)  any other tenant",
    ]
