"""One port, three ways in; limits; many and badly behaved clients. Everything stays on loopback."""

import contextlib
import http.client
import json
import resource
import signal
import socket
import ssl
from pathlib import Path

import pytest
from gpu_clusters import GKE, eventually, make_cluster
from support import run_exec

GROUPS = "/subscriptions/s/resourceGroups"
VERSION = "api-version=2025-10-01"
HEALTH = b"GET /_drypool/health HTTP/1.1\r\nHost: localhost\r\n\r\n"
MIB = 1 << 20


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=60)


def answer_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, response.read().decode()


def trusting(server):
    context = ssl.create_default_context(cadata=server.request("GET", "/_drypool/ca.pem").text)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    return context


def delete_link(connection):
    headers = {"Authorization": "Bearer x"}
    connection.request("PUT", f"{GROUPS}/g?{VERSION}", '{"location": "eastus"}', headers)
    connection.getresponse().read()
    connection.request("DELETE", f"{GROUPS}/g?{VERSION}", None, headers)
    return connection.getresponse().headers["Location"]


def test_links_lead_back_the_way_the_client_came(server):
    tunnel = http.client.HTTPSConnection("127.0.0.1", server.port, context=trusting(server))
    tunnel.set_tunnel("management.azure.com", 443)
    direct = http.client.HTTPSConnection("127.0.0.1", server.port, context=trusting(server))
    assert delete_link(tunnel).startswith("https://management.azure.com/")
    assert delete_link(direct).startswith(f"https://127.0.0.1:{server.port}/")
    assert delete_link(http.client.HTTPConnection("127.0.0.1", server.port)).startswith(f"{server.url}/")


def test_a_body_that_starts_with_a_nul_comes_back_whole(server):
    content = bytes(range(256)) * 4
    headers = {"Host": "s3.us-west-2.amazonaws.com", "Authorization": "any"}
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("PUT", "/bucket/key", content, headers)
        assert connection.getresponse().read() == b""
        connection.request("GET", "/bucket/key", None, headers)
        assert connection.getresponse().read() == content


def test_the_ca_vouches_only_for_the_clouds_and_its_own_names(serve):
    server = serve("--hostname", "emulator.test")
    trusting(server).wrap_socket(connect(server), server_hostname="emulator.test").close()
    with pytest.raises(ssl.SSLCertVerificationError, match="permitted subtree"):
        trusting(server).wrap_socket(connect(server), server_hostname="bank.test")


def test_a_new_hostname_keeps_the_old_ca_good(serve, tmp_path):
    first = serve("--state", tmp_path)
    old = trusting(first)
    first.stop()
    second = serve("--state", tmp_path, "--hostname", "emulator.test")
    assert old.wrap_socket(connect(second), server_hostname="management.azure.com").getpeercert()
    assert trusting(second).wrap_socket(connect(second), server_hostname="emulator.test").getpeercert()


@pytest.mark.parametrize("line", ["CONNECT {}", "GET http://{}/"])
def test_nothing_is_forwarded(server, line):
    with socket.create_server(("127.0.0.1", 0)) as own, connect(server) as connection:
        target = f"127.0.0.1:{own.getsockname()[1]}"
        connection.sendall(f"{line.format(target)} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
        assert answer_on(connection)[0] == 403
        own.setblocking(False)
        with pytest.raises(BlockingIOError):
            own.accept()


def test_a_remote_backend_is_refused_with_advice(server):
    with connect(server) as connection:
        connection.sendall(b"CONNECT app.terraform.io:443 HTTP/1.1\r\n\r\n")
        assert "override the backend in a copy of the folder" in answer_on(connection)[1]


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (b" " * (4 * MIB + 1), {}, 413),
        (b" " * (64 * MIB), {}, 413),
        ((b" " * MIB for _ in range(5)), {}, 413),
        (b"{}", {"X-Padding": "x" * 66000}, 413),
        (b'{"tags": ' + b"[" * 100000, {}, 400),
        (b'{"location": "\xff"}', {}, 400),
        (b'{"a": [' + b"0," * 1000000 + b"0]}", {}, 400),
    ],
    ids=["just over", "far over", "chunked", "headers", "depth", "not UTF-8", "values"],
)
def test_input_past_a_limit_is_refused_in_the_envelope_under_a_memory_cap(serve, body, headers, status):
    server = serve(prefix=["prlimit", f"--as={512 * MIB}"])
    answer = server.request("PUT", f"https://management.azure.com{GROUPS}/g", body, headers)
    assert (answer.status, set(answer.json["error"])) == (status, {"code", "message"})
    assert server.request("GET", GROUPS).json == {"value": []}


@pytest.mark.parametrize(
    ("path", "mebibytes", "tls"),
    [(f"{GROUPS}/g", 5, False), (f"{GROUPS}/g", 5, True), ("/_drypool/snapshot", 257, False)],
)
def test_a_chunked_body_is_refused_before_it_ends(serve, path, mebibytes, tls):
    server = serve(prefix=["prlimit", f"--as={512 * MIB}"])
    connection = connect(server)
    with (
        trusting(server).wrap_socket(connection, server_hostname="localhost") if tls else connection as sender
    ):
        sender.sendall(
            f"PUT {path} HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n".encode()
        )
        for _ in range(mebibytes):
            sender.sendall(b"100000\r\n" + b" " * MIB + b"\r\n")
        status, text = answer_on(sender)
    assert status == 413 and "MiB of body" in json.loads(text)["error"]["message"]


def test_large_bodies_that_arrive_at_once_share_a_budget(serve):
    server = serve(prefix=["prlimit", f"--as={512 * MIB}"])
    head = f"PUT {GROUPS}/g?{VERSION} HTTP/1.1\r\nHost: localhost\r\nAuthorization: x\r\nContent-Length: {4 * MIB}\r\n\r\n"
    body = b'{"location": "eastus"}'.ljust(4 * MIB)
    with contextlib.ExitStack() as stack:
        senders = [stack.enter_context(connect(server)) for _ in range(150)]
        for sender in senders:
            sender.sendall(head.encode() + body[:-1])
        status, text = answer_on(senders[-1])
        assert status == 413 and "arriving at once" in text
        assert server.request("PUT", f"{GROUPS}/small", {"location": "eastus"}).status == 201
        senders[0].sendall(body[-1:])
        assert answer_on(senders[0])[0] == 201
        assert server.request("PUT", f"{GROUPS}/large", body).status == 201


def test_a_snapshot_that_the_memory_cannot_hold_is_refused(serve):
    server = serve(prefix=["prlimit", f"--as={512 * MIB}"])
    answer = server.request("PUT", "/_drypool/snapshot", b'"' + b"a" * (250 * MIB) + b'"')
    assert answer.status == 400 and "too large for the memory" in answer.text


def test_a_query_with_thousands_of_fields_is_answered(server):
    assert server.request("GET", f"{GROUPS}?{'a&' * 30000}").json == {"value": []}


def test_input_just_below_the_limits_is_taken(serve):
    server = serve(prefix=["prlimit", f"--as={512 * MIB}"])
    body = json.dumps({"location": "eastus", "tags": {f"k{i}": "v" for i in range(240000)}})
    answer = server.request("PUT", f"{GROUPS}/g", body.ljust(4 * MIB), {"X-Padding": "x" * 60000})
    assert answer.status == 201 and len(answer.json["tags"]) == 240000


@pytest.mark.parametrize("count", [128, 256, 1000])
def test_many_requests_that_are_ready_at_once_are_all_answered(server, count):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 8192), hard))
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(connect(server)) for _ in range(count)]
        for stopped in (False, True):
            server.process.send_signal(signal.SIGSTOP if stopped else signal.SIGCONT)
            for connection in connections:
                connection.sendall(HEALTH)
            server.process.send_signal(signal.SIGCONT)
            assert [answer_on(connection)[0] for connection in connections] == [200] * count


def test_clients_that_stall_or_never_read_hold_up_nobody(server):
    skus = b"GET /subscriptions/s/providers/Microsoft.Compute/skus?api-version=2021-07-01 HTTP/1.1\r\nHost: localhost\r\nAuthorization: x\r\n\r\n"
    stalls = [
        b"",
        b"CONN",
        b"CONNECT management.azure.com:443 HTTP/1.1\r\n",
        b"\x16\x03\x01",
        b"GET / HT",
        skus * 20,
    ]
    with contextlib.ExitStack() as stack:
        for start in stalls:
            stack.enter_context(connect(server)).sendall(start)
        half_closed = stack.enter_context(connect(server))
        half_closed.sendall(HEALTH)
        half_closed.shutdown(socket.SHUT_WR)
        assert answer_on(half_closed)[0] == 200


def test_beyond_loopback_the_control_api_asks_for_its_token():
    script = """status() { curl -s -o /dev/null -w '%{http_code} ' "$@"; }
        status $DRYPOOL_URL/_drypool/health; status $DRYPOOL_URL/_drypool/pools
        status -H "Authorization: Bearer $DRYPOOL_TOKEN" $DRYPOOL_URL/_drypool/pools"""
    assert (
        run_exec("sh", "-c", script, flags=("--ephemeral", "--listen", "0.0.0.0:0")).stdout == "200 401 200 "
    )


@pytest.mark.parametrize("wait", ["delay", "watch"])
def test_a_waiting_connection_is_closed_when_its_client_hangs_up(server, wait):
    make_cluster(server, "gke")
    server.control("POST", "faults", {"effect": "latency", "delay": "1h", "operation": "pool.list"})
    endpoint = server.request("GET", GKE).json["endpoint"]
    url = f"{GKE}/nodePools" if wait == "delay" else f"https://{endpoint}/api/v1/secrets?watch=1"

    def descriptors():
        return len(list(Path(f"/proc/{server.process.pid}/fd").iterdir()))

    before = descriptors()
    with contextlib.ExitStack() as clients:
        for _ in range(20):
            request = f"GET {url} HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer t\r\n\r\n"
            clients.enter_context(connect(server)).sendall(request.encode())
        eventually(
            lambda: (
                sum(
                    url.split("/")[-1][:7] in json.dumps(entry)
                    for entry in server.control("GET", "journal")["entries"]
                )
                >= 20
            )
        )
    eventually(lambda: descriptors() <= before)
