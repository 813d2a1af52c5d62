"""`drypool sync` into a real API server with the real scheduler, all on loopback."""

import base64
import contextlib
import json
import signal
import ssl
import subprocess
import urllib.request

import pytest
from gpu_clusters import GKE, add_pool, eventually, gpu_nodes, make_cluster, resize, write_kubeconfig
from support import DRYPOOL, clean_environment, drypool, free_port, need, run

PODS = "/api/v1/namespaces/default/pods"
DRA = "/apis/resource.k8s.io/v1"


@contextlib.contextmanager
def running(folder, program, *flags):
    with open(folder / f"{program}.log", "w") as log:
        process = subprocess.Popen([need(program), *flags], stdout=log, stderr=log, env=clean_environment())
    try:
        yield
    finally:
        process.kill()
        process.wait()


class ControlPlane:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.kubeconfig = write_kubeconfig(
            folder / "kubeconfig", {"server": self.url, "certificate-authority": "cert"}, {"token": "dummy"}
        )

    def send(self, method, path, body=None):
        media_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": "Bearer dummy", "Content-Type": media_type, "Accept": "application/json"}
        request = urllib.request.Request(
            self.url + path, body and json.dumps(body).encode(), headers, method=method
        )
        tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=self.folder / "cert"))
        with urllib.request.build_opener(urllib.request.ProxyHandler({}), tls).open(
            request, timeout=60
        ) as answer:
            return json.load(answer)

    def is_up(self):
        try:
            return all(
                self.send("GET", f"/api/v1/namespaces/{name}") for name in ("default", "kube-node-lease")
            )
        except OSError:
            return False

    def named(self, path):
        return {item["metadata"]["name"]: item for item in self.send("GET", path)["items"]}

    def nodes(self):
        return self.named("/api/v1/nodes")

    def phases(self):
        return sorted(pod["status"]["phase"] for pod in self.named(PODS).values())

    def add_pod(self, name, resources=None, **spec):
        resources = resources or {"limits": {"nvidia.com/gpu": 1}}
        container = {"name": "c", "image": "example.com/c", "resources": resources}
        spec = {
            "containers": [container],
            "tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists"}],
            **spec,
        }
        self.send("POST", PODS, {"metadata": {"name": name}, "spec": spec})


@pytest.fixture(scope="module")
def started_plane(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plane")
    plane = ControlPlane(folder)
    etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    (folder / "tokens").write_text("dummy,admin,1,system:masters\n")

    # One key and certificate serve as the server's, the client's and their authority.
    run(need("openssl"), "ecparam", "-genkey", "-name", "prime256v1", "-noout", "-out", folder / "key")
    run(
        *("openssl", "req", "-x509", "-key", folder / "key", "-out", folder / "cert"),
        *("-subj", "/O=system:masters/CN=admin", "-addext", "subjectAltName=IP:127.0.0.1"),
    )
    with contextlib.ExitStack() as stack:
        stack.enter_context(
            running(
                folder,
                "etcd",
                f"--data-dir={folder}/etcd",
                f"--listen-client-urls={etcd}",
                f"--advertise-client-urls={etcd}",
                f"--listen-peer-urls={peer}",
                f"--initial-advertise-peer-urls={peer}",
                f"--initial-cluster=default={peer}",
            )
        )
        stack.enter_context(
            running(
                folder,
                "kube-apiserver",
                f"--etcd-servers={etcd}",
                f"--secure-port={plane.port}",
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                f"--tls-cert-file={folder}/cert",
                f"--tls-private-key-file={folder}/key",
                f"--client-ca-file={folder}/cert",
                f"--token-auth-file={folder}/tokens",
                f"--service-account-key-file={folder}/key",
                f"--service-account-signing-key-file={folder}/key",
                "--service-account-issuer=https://kubernetes.default.svc",
                "--disable-admission-plugins=ServiceAccount",
            )
        )
        eventually(plane.is_up)
        flags = (f"--kubeconfig={plane.kubeconfig}", "--leader-elect=false", "--secure-port=0")
        stack.enter_context(running(folder, "kube-scheduler", *flags))
        yield plane


@pytest.fixture
def plane(started_plane):
    yield started_plane
    started_plane.send("DELETE", PODS, {"gracePeriodSeconds": 0})
    started_plane.send("DELETE", "/api/v1/nodes")


@pytest.fixture
def sync(server, plane):
    """A GKE cluster with one A100 node split into 1g.5gb. Calling this starts a sync of that pool."""
    make_cluster(server, "gke")
    add_pool(server, "gke")
    processes = []

    def start(*flags, kubeconfig=plane.kubeconfig):
        command = [
            DRYPOOL,
            "sync",
            "--url",
            server.url,
            "--cluster=c",
            "--pool=gpu",
            "--interval=50ms",
            *flags,
        ]
        options = {"env": clean_environment(), "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen([*command, f"--kubeconfig={kubeconfig}"], **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def finish(process, stop=None):
    if stop:
        process.send_signal(stop)
    words = process.communicate(timeout=120)[1]
    return process.returncode, words


def test_seven_pods_land_on_a_split_a100_and_the_eighth_waits(server, plane, sync):
    server.control("POST", "scenarios", {"nodes": [{"hold": "no-devices"}]})
    process = sync()
    eventually(plane.nodes)
    for number in range(8):
        plane.add_pod(f"p{number}")

    def lacking_gpus():
        return [
            name
            for name, pod in plane.named(PODS).items()
            if "Insufficient nvidia.com/gpu" in str(pod["status"])
        ]

    eventually(lambda: len(lacking_gpus()) == 8)
    server.control("DELETE", "scenarios")
    eventually(lambda: plane.phases() == ["Pending"] + ["Running"] * 7)
    (eighth,) = lacking_gpus()

    # A deleted pod gives its GPU back.
    plane.send("DELETE", f"{PODS}/{'p1' if eighth == 'p0' else 'p0'}")
    eventually(lambda: plane.phases() == ["Running"] * 7)

    assert finish(process, signal.SIGTERM)[0] == 0
    assert plane.nodes() == plane.named(PODS) == {}
    assert plane.named("/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases") == {}


def add_h100(server, software):
    """One H100 without GKE's own plugin, which the operator's MIG manager splits into 3g + 2g + 1g + 1g."""
    labels = {"gke-no-default-nvidia-gpu-device-plugin": "true", "nvidia.com/mig.config": "all-balanced"}
    config = {"machineType": "a3-highgpu-1g", "spot": True, "labels": labels}
    pool = {"name": "h100", "initialNodeCount": 1, "config": config}
    assert server.request("POST", f"{GKE}/nodePools", {"nodePool": pool}).status == 200
    server.control(
        "POST", "scenarios", {"nodes": [{"gpu_operator": True, "mig_strategy": "mixed", **software}]}
    )


def test_pods_land_on_the_instances_of_a_mixed_layout(server, plane, sync):
    add_h100(server, {})
    sync("--pool=h100")
    for number in range(3):
        plane.add_pod(f"p{number}", {"limits": {"nvidia.com/mig-1g.10gb": 1}})
    eventually(lambda: plane.phases() == ["Pending", "Running", "Running"])
    eventually(lambda: "Insufficient nvidia.com/mig-1g.10gb" in str(plane.named(PODS)))


def test_a_claim_gets_the_instance_that_it_selects(server, plane, sync):
    add_h100(server, {"dra_driver": True})
    process = sync("--pool=h100")
    large = "device.capacity['gpu.nvidia.com'].memory.isGreaterThan(quantity('30Gi'))"
    request = {"deviceClassName": "mig.nvidia.com", "selectors": [{"cel": {"expression": large}}]}
    claims = f"{DRA}/namespaces/default/resourceclaims"
    for name in ("first", "second"):
        spec = {"devices": {"requests": [{"name": "gpu", "exactly": request}]}}
        plane.send("POST", claims, {"metadata": {"name": name}, "spec": spec})
        plane.add_pod(
            name, {"claims": [{"name": "c"}]}, resourceClaims=[{"name": "c", "resourceClaimName": name}]
        )
        eventually(lambda: plane.named(PODS)["first"]["status"]["phase"] == "Running")
    eventually(lambda: "cannot allocate all claims" in str(plane.named(PODS)["second"]["status"]))
    (result,) = plane.named(claims)["first"]["status"]["allocation"]["devices"]["results"]
    assert (result["pool"], result["device"]) == (*plane.nodes(), "gpu-0-mig-3g40gb-9-4")

    assert finish(process, signal.SIGTERM)[0] == 0
    assert plane.named(f"{DRA}/resourceslices") == plane.named(f"{DRA}/deviceclasses") == {}


def test_nodes_follow_the_pool_and_keep_what_others_put_on_them(server, plane, sync):
    server.control("POST", "scenarios", {"nodes": [{"hold": "not-ready"}]})
    process = sync()
    (name,) = eventually(plane.nodes)
    eventually(lambda: name in plane.named("/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"))
    taints = [*plane.nodes()[name]["spec"]["taints"], {"key": "theirs", "effect": "NoSchedule"}]
    plane.send(
        "PATCH",
        f"/api/v1/nodes/{name}",
        {"metadata": {"labels": {"theirs": "1"}}, "spec": {"taints": taints}},
    )

    # A sync that was killed is resumed by the same command.
    finish(process, signal.SIGKILL)
    sync()
    server.control("DELETE", "scenarios")
    eventually(
        lambda: {t["key"] for t in plane.nodes()[name]["spec"]["taints"]} == {"nvidia.com/gpu", "theirs"}
    )
    node = plane.nodes()[name]
    assert node["metadata"]["labels"] == {**gpu_nodes(server)[0]["metadata"]["labels"], "theirs": "1"}
    assert node["status"]["allocatable"]["nvidia.com/gpu"] == "7"

    resize(server, 3)
    eventually(lambda: len(plane.nodes()) == 3)
    resize(server, 1)
    eventually(lambda: list(plane.nodes()) == [name])
    assert plane.nodes()[name]["metadata"]["uid"] == node["metadata"]["uid"]


def test_other_nodes_are_refused_and_never_touched(server, plane, sync):
    namesake = gpu_nodes(server)[0]["metadata"]["name"]
    plane.send("POST", "/api/v1/nodes", {"metadata": {"name": namesake}})
    plane.add_pod("theirs", nodeName=namesake)
    before = plane.nodes(), plane.named(PODS)

    status, words = finish(sync())
    assert status == 1 and "--allow-other-nodes" in words and namesake in words

    resize(server, 2)
    process = sync("--allow-other-nodes")
    assert "left alone" in process.stderr.readline()
    assert len(plane.nodes()) == 2
    assert finish(process, signal.SIGINT)[0] == 0
    assert (plane.nodes(), plane.named(PODS)) == before


def test_a_client_certificate_serves_and_nodes_go_when_drypool_does(server, plane, sync, tmp_path):
    cert, key = (base64.b64encode((plane.folder / name).read_bytes()).decode() for name in ("cert", "key"))
    cluster = {"server": plane.url, "certificate-authority-data": cert}
    user = {"client-certificate-data": cert, "client-key-data": key}
    process = sync(kubeconfig=write_kubeconfig(tmp_path / "config", cluster, user))
    eventually(plane.nodes)
    assert server.stop() == 0
    assert finish(process)[0] == 1
    assert plane.nodes() == {}


def test_a_server_that_is_not_trusted_gets_nothing(plane, sync, tmp_path):
    kubeconfig = write_kubeconfig(tmp_path / "config", {"server": plane.url}, {"token": "dummy"})
    status, words = finish(sync(kubeconfig=kubeconfig))
    assert status == 1 and "certificate" in words
    assert plane.nodes() == {}


def test_the_api_server_must_be_named(server, tmp_path):
    plug_in = write_kubeconfig(tmp_path / "config", {"server": server.url}, {"exec": {"command": "false"}})
    command = ("sync", "--url", server.url, "--cluster=c")

    unnamed = drypool(*command, env={"KUBECONFIG": str(plug_in)}, check=False)
    assert unnamed.returncode == 2 and "--kubeconfig" in unnamed.stderr
    refused = drypool(*command, f"--kubeconfig={plug_in}", check=False)
    assert refused.returncode == 2 and "credential plug-in" in refused.stderr
