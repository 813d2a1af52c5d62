"""What each release stored still opens.

For a new release, run this file with python: it adds releases/VERSION/. Never change an older folder.
"""

import json
import shutil
import tempfile
from pathlib import Path

import fleet
import pytest
from support import Server, drypool

RELEASES = Path(__file__).parent / "releases"
NODES = {"system": 2, "a100": 2, "p5": 2, "inferentia": 2, "default-pool": 1, "h100": 1, "tpu-v5p": 8}


def open_state_folder(serve, release, tmp_path):
    return serve("--clock", "manual", "--state", shutil.copytree(release / "state", tmp_path / "state"))


def restore_snapshot(serve, release, _):
    server = serve()
    drypool("snapshot", "restore", "--url", server.url, release / "snapshot.json")
    return server


def keys(snapshot):
    rows = snapshot["state"]["documents"] + snapshot["state"]["operations"]
    return {(row["tenant"], row.get("kind"), row["id"]) for row in rows}


@pytest.mark.parametrize("opener", [open_state_folder, restore_snapshot])
@pytest.mark.parametrize("release", sorted(RELEASES.glob("*")), ids=lambda path: path.name)
def test_it_opens_whole_and_goes_on(serve, tmp_path, release, opener):
    server = opener(serve, release, tmp_path)
    assert keys(server.control("GET", "snapshot")) >= keys(
        json.loads((release / "snapshot.json").read_text())
    )

    # It was stored in the middle of this deletion.
    assert server.control("GET", "pools?name=shared-l4")["pools"][0]["state"] == "deleting"
    server.control("PUT", "clock", {"mode": "instant"})
    assert {pool["name"]: pool["nodes"] for pool in server.control("GET", "pools")["pools"]} == NODES
    assert len(server.control("GET", "nodes")["items"]) == sum(NODES.values())
    assert all(line["usd"] > 0 for line in server.control("GET", "cost")["pools"])

    for url, headers, fact in [
        (f"{fleet.AKS}/agentPools/a100{fleet.AKS_VERSION}", {}, "MIG1g"),
        (f"{fleet.EKS}/training/node-groups/p5", fleet.signed("eks"), "p5.48xlarge"),
        (f"{fleet.GKE}/research/nodePools/tpu-v5p", {}, "2x4x4"),
    ]:
        assert fact in fleet.send(server, "GET", url, headers=headers).text
        fleet.send(server, "DELETE", url, headers=headers)
        assert server.request("GET", url, headers=headers).status == 404


def record_release():
    folder = RELEASES / drypool("--version").stdout.split()[-1]
    (folder / "state").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as state:
        server = Server("--state", state, "--seed", "1")
        try:
            fleet.make_fleet(server)
            server.control("PUT", "clock", {"mode": "manual"})
            fleet.send(server, "DELETE", f"{fleet.GKE}/research/nodePools/shared-l4")
            drypool("snapshot", "save", "--url", server.url, folder / "snapshot.json")
        finally:
            server.stop()
        # The CA's key stays behind. A server makes a new one.
        shutil.copy(Path(state) / "state.db", folder / "state")


if __name__ == "__main__":
    record_release()
