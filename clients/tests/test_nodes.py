"""Pools as Kubernetes nodes: kubectl after each vendor's own login, `drypool nodes`, and the label recipes."""

import http.client
import json
import re
from urllib.parse import urlsplit

import pytest
from gpu_clusters import add_pool, eks_endpoint, gpu_nodes, log_in, make_cluster, resize
from support import ROOT, drypool, need, offline, run

# Run in one shell, since exec gives each child a kubeconfig of its own. The pool has two nodes.
SESSION = """
set -euo pipefail
{log_in}
kubectl get nodes -o wide -l {selector} > wide
node=$(kubectl get nodes -l {selector} -o jsonpath='{{.items[0].metadata.name}}')
kubectl describe node "$node" > described
kubectl wait --for=condition=Ready nodes --all
KUBE_FEATURE_WatchListClient=true kubectl wait --for=condition=Ready "node/$node" 2> watch-list

exec 3< <(exec kubectl get nodes -l {selector} --watch --output-watch-events --no-headers)
watcher=$!
trap 'kill $watcher' EXIT
next_event() {{ read -r line <&3; echo "$line" >> events; }}
next_event; next_event
kubectl label node "$node" team=ml; next_event
kubectl taint node "$node" mine=1:NoExecute; next_event
kubectl cordon "$node"; next_event
kubectl get node "$node" -o json > edited
kubectl drain "$node"
kubectl delete node "$node"; next_event
"""

POOL_LABELS = {
    "aks": "agentpool",
    "eks": "eks.amazonaws.com/nodegroup",
    "gke": "cloud.google.com/gke-nodepool",
}


@pytest.mark.parametrize("cloud", POOL_LABELS)
def test_kubectl_after_the_vendors_login(serve, cloud, tmp_path):
    server = serve("--scenario", "device-plugins")
    make_cluster(server, cloud)
    add_pool(server, cloud, 2)
    first, second = gpu_nodes(server)
    name = first["metadata"]["name"]

    server.exec(
        "bash", "-c", SESSION.format(log_in=log_in(cloud), selector=f"{POOL_LABELS[cloud]}=gpu"), cwd=tmp_path
    )

    heading, row, _ = (line.split() for line in (tmp_path / "wide").read_text().splitlines())
    assert heading[:6] == ["NAME", "STATUS", "ROLES", "AGE", "VERSION", "INTERNAL-IP"]
    assert row[:3] == [name, "Ready", "<none>"] and row[4] == first["status"]["nodeInfo"]["kubeletVersion"]
    assert re.search(
        rf"nvidia.com/gpu: +{1 if cloud == 'eks' else 7}\n", (tmp_path / "described").read_text()
    )
    assert (tmp_path / "watch-list").read_text() == ""

    edited = json.loads((tmp_path / "edited").read_text())
    assert edited["metadata"]["labels"]["team"] == "ml" and edited["spec"]["unschedulable"]
    assert {"key": "mine", "value": "1", "effect": "NoExecute"} in edited["spec"]["taints"]

    events = [line.split() for line in (tmp_path / "events").read_text().splitlines()]
    assert [event[0] for event in events] == ["ADDED"] * 2 + ["MODIFIED"] * 3 + ["DELETED"]
    assert events[4][1:3] == [name, "Ready,SchedulingDisabled"]
    assert gpu_nodes(server) == [second]


def test_the_nodes_command_shows_devices(serve):
    server = serve("--scenario", "device-plugins-mixed")
    make_cluster(server, "aks")
    add_pool(server, "aks")
    command = ("nodes", "--url", server.url)

    _, row = drypool(*command, "--selector=accelerator").stdout.splitlines()
    assert row.split()[1:] == ["Ready", "Standard_NC24ads_A100_v4", "0", "nvidia.com/mig-1g.10gb=7", "-"]
    assert json.loads(drypool(*command, "--cluster=c", "--pool=gpu", "--json").stdout)["items"] == gpu_nodes(
        server
    )

    unknown = drypool(*command, "--cluster=other", check=False)
    assert unknown.returncode == 1 and "no cluster named 'other'" in unknown.stderr


def test_a_long_list_arrives_whole(server):
    make_cluster(server, "gke")
    add_pool(server, "gke", 900)
    names = [node["metadata"]["name"] for node in gpu_nodes(server)]
    assert names == sorted(set(names)) and len(names) == 900


def test_a_watcher_that_stops_reading_holds_up_nobody(server):
    make_cluster(server, "eks")
    add_pool(server, "eks", 400)
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)
    headers = {"Host": urlsplit(eks_endpoint(server)).netloc, "Authorization": "Bearer any"}
    connection.request("GET", "/api/v1/nodes?watch=true", headers=headers)

    # Each round changes every node, which would be some 200 MB of events in all.
    for number in range(150):
        hold = "not-ready" if number % 2 else "none"
        server.control("POST", "scenarios", {"nodes": [{"hold": hold}]})
        server.control("GET", "nodes?limit=1")
    resize(server, 0)

    known, size = set(), 0
    for line in connection.getresponse():
        event = json.loads(line)
        size += len(line)
        (known.remove if event["type"] == "DELETED" else known.add)(event["object"]["metadata"]["name"])
        if not known:
            break
    assert not known and 0 < size < 40_000_000
    connection.close()


def recipes():
    """Each `sh` block under "Recipes" in the manual, with the `text` block of what it prints."""
    section = (ROOT / "docs" / "autoscaler.md").read_text().split("## Recipes")[1].split("\n## ")[0]
    return re.findall(r"```sh\n(.*?)```\s+```text\n(.*?)```", section, re.DOTALL)


@pytest.mark.parametrize("number", [pytest.param(0, marks=pytest.mark.slow), 1, 2])
def test_label_recipe(number, tmp_path):
    command, printed = recipes()[number]
    for program in ("az", "kubectl", "curl"):
        need(program)
    (tmp_path / "clients").symlink_to(ROOT / "clients")
    assert run(*offline(), "bash", "-c", command, cwd=tmp_path).stdout == printed
