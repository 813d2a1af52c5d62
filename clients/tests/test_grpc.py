"""Google's SDK on its default transport, and handshakes that fail."""

import socket
import ssl
import sys

import certifi
import grpc
import pytest
from google.api_core import exceptions
from google.cloud import container_v1
from google.cloud.container_v1.services.cluster_manager.transports import ClusterManagerGrpcTransport
from support import need, run_exec

PLACE = "projects/demo/locations/us-central1-a"
PUBLIC_ROOTS = certifi.where()
TOKEN = [("authorization", "Bearer any")]

NODE_GET = "require('https').get(process.env.DRYPOOL_URL.replace('http', 'https'))"
LIFE = f"""
from google.api_core import exceptions
from google.cloud import container_v1, container_v1beta1

client = container_v1.ClusterManagerClient()
client.create_cluster(parent="{PLACE}", cluster=dict(name="c", initial_node_count=1))
gpu = dict(accelerator_type="nvidia-tesla-a100", accelerator_count=1, gpu_partition_size="1g.5gb")
pool = dict(name="gpu", initial_node_count=1, config=dict(machine_type="a2-highgpu-1g", accelerators=[gpu]))
started = client.create_node_pool(parent="{PLACE}/clusters/c", node_pool=pool)
print(client.get_operation(name="{PLACE}/operations/" + started.name).status.name)
beta = container_v1beta1.ClusterManagerClient().get_node_pool(dict(name="{PLACE}/clusters/c/nodePools/gpu"))
print(beta.config.accelerators[0].gpu_partition_size)
try:
    client.create_node_pool(parent="{PLACE}/clusters/c", node_pool=pool)
except exceptions.AlreadyExists as refusal:
    print(refusal.grpc_status_code.name)
"""


def test_the_python_sdk_works_under_exec_alone():
    assert run_exec(sys.executable, "-c", LIFE).stdout.split() == ["DONE", "1g.5gb", "ALREADY_EXISTS"]


@pytest.fixture
def client(server):
    with grpc.insecure_channel(f"127.0.0.1:{server.port}", [("grpc.enable_http_proxy", 0)]) as channel:
        yield container_v1.ClusterManagerClient(transport=ClusterManagerGrpcTransport(channel=channel))


def test_large_messages_and_many_calls_share_a_plain_connection(client):
    cluster = {"name": "c", "initial_node_count": 1, "description": "x" * 3_000_000}
    client.create_cluster(parent=PLACE, cluster=cluster, metadata=TOKEN)
    assert len(client.get_cluster(name=f"{PLACE}/clusters/c", metadata=TOKEN).description) == 3_000_000

    with pytest.raises(exceptions.InvalidArgument, match="limit of 4 MiB"):
        client.create_cluster(
            parent=PLACE, cluster=cluster | {"description": "x" * 5_000_000}, metadata=TOKEN
        )
    with pytest.raises(exceptions.Unauthenticated):
        client.get_server_config(name=PLACE)

    request = container_v1.GetServerConfigRequest(name=PLACE)
    calls = [client.transport.get_server_config.future(request, metadata=TOKEN) for _ in range(300)]
    assert len({call.result().default_cluster_version for call in calls}) == 1


def test_bytes_that_are_no_frames_end_only_their_connection(server, client):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as raw:
        raw.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + b"\xff" * 100)
        while raw.recv(1000):
            pass
    assert client.get_server_config(name=PLACE, metadata=TOKEN).default_cluster_version


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("curl", "--cacert", PUBLIC_ROOTS, "https://container.googleapis.com/"), "SSL_CERT_FILE"),
        (
            ("env", f"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH={PUBLIC_ROOTS}", sys.executable, "-c", LIFE),
            "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
        ),
        (
            ("env", "-u", "NODE_EXTRA_CA_CERTS", "-u", "SSL_CERT_FILE", "node", "-e", NODE_GET),
            "SSL_CERT_FILE",
        ),
    ],
)
def test_a_failed_handshake_is_in_the_summary(command, cause):
    need("curl"), need("node")
    (line,) = [
        line
        for line in run_exec(*command, check=False).stderr.splitlines()
        if line.startswith("drypool: a TLS")
    ]
    assert ("127.0.0.1" if "node" in command else "container.googleapis.com") in line
    assert cause in line


def dial(server, host, ciphers="DEFAULT", *, asks=False):
    """Shakes hands, perhaps asks for something, and leaves without an alert. Gives the hosts that are noted by then."""
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.set_ciphers(ciphers)
    with (
        socket.create_connection(("127.0.0.1", server.port), timeout=60) as raw,
        context.wrap_socket(raw, server_hostname=host) as secure,
    ):
        if asks:
            secure.sendall(b"GET /_drypool/health HTTP/1.0\r\n\r\n")
            assert secure.recv(1000).startswith(b"HTTP/1.1 200")
        server.control("GET", "health")
        secure.shutdown(socket.SHUT_WR)
        while secure.recv(1000):
            pass
    return [entry["host"] for entry in server.control("GET", "journal?type=connect")["entries"]]


def test_a_silent_leave_is_noted_unless_that_kind_of_client_has_used_that_host(server):
    assert dial(server, "localhost", asks=True) == []
    assert dial(server, "localhost") == []
    assert dial(server, "management.azure.com") == ["management.azure.com"]
    assert dial(server, "localhost", "ECDHE+AESGCM") == ["management.azure.com", "localhost"]


def test_a_hello_that_offers_nothing_is_noted(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as raw:
        raw.sendall(b"\x16\x03\x01\x00\x04\x01\x00\x00\x00")
        while raw.recv(1000):
            pass
    assert "cipher" in server.control("GET", "summary")["handshakes"][0]["cause"]
