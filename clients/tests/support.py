"""What the black-box tests share: the built program, real clients, and a server to talk to."""

import functools
import http.client
import json
import os
import shutil
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest

ROOT = Path(__file__).resolve().parents[2]
DRYPOOL = os.environ.get("DRYPOOL_BINARY", str(ROOT / "build" / "drypool"))
EXAMPLES = ROOT / "clients" / "terraform" / "examples"

KEPT_VARIABLES = ("DRYPOOL_TOOLS", "DRYPOOL_LOG")

# Only against hangs: no test is about speed.
TIMEOUT = 900


def need(program):
    """The program's path. Without it the test is skipped aloud, or fails in CI."""
    path = shutil.which(program)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"{program} is not installed; run scripts/setup"
        )
    return path


def clean_environment(**extra):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("DRYPOOL_") or k in KEPT_VARIABLES}
    return {**inherited, "PATH": f"{Path(DRYPOOL).parent}:{os.environ['PATH']}", **extra}


def run(*command, env=None, check=True, **options):
    """Runs a command and returns its result, with the output as text. `env` adds variables."""
    options.setdefault("timeout", TIMEOUT)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run(
        [str(word) for word in command],
        env=clean_environment(**(env or {})),
        capture_output=True,
        text=True,
        **options,
    )
    if check:
        assert result.returncode == 0, (
            f"exit {result.returncode}\n{result.stdout[-6000:]}\n{result.stderr[-6000:]}"
        )
    return result


def drypool(*arguments, **options):
    return run(DRYPOOL, *arguments, **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@functools.cache
def offline():
    """A prefix that runs a command with loopback as its only network, where the system allows that."""
    prefix = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "offline"]
    return prefix if shutil.which("unshare") and run(*prefix, "true", check=False).returncode == 0 else []


def run_exec(*command, flags=("--ephemeral",), **options):
    """Runs a command under `drypool exec`, offline."""
    return run(*offline(), DRYPOOL, "exec", *flags, "--", *command, **options)


def terraform_step(root, words, *flags):
    """Runs `terraform WORDS` in `root` under an `exec` of its own, as CI does, with a state folder beside it."""
    result = run_exec(
        need("terraform"),
        *words.split(),
        flags=("--state", root.parent / "state", *flags),
        cwd=root,
        env={"TF_CLI_ARGS": "-no-color", "TF_INPUT": "0"},
    )
    assert "not imitated" not in result.stderr, result.stderr
    return result.stdout


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Server:
    """A running `drypool serve`."""

    def __init__(self, *flags, prefix=(), **options):
        listen = () if "--listen" in flags else ("--listen", "127.0.0.1:0")
        state = () if "--state" in flags else ("--ephemeral",)
        command = [str(word) for word in (*prefix, DRYPOOL, "serve", *listen, *state, *flags)]
        self.process = subprocess.Popen(
            command, env=clean_environment(), stdout=subprocess.PIPE, text=True, **options
        )
        line = self.process.stdout.readline()
        assert line.startswith("drypool listening on http://"), f"the server did not start: {line!r}"
        self.port = urlsplit(line.split()[-1]).port
        self.url = f"http://127.0.0.1:{self.port}"

    def request(self, method, url, body=None, headers=None):
        """Sends to a cloud's URL or to a path of the server, with a bearer token. A dict is sent as JSON."""
        parts = urlsplit(url)
        if parts.path.startswith("/subscriptions/") and "api-version=" not in parts.query:
            parts = parts._replace(query=f"api-version=2025-10-01&{parts.query}".rstrip("&"))
        sent = {
            "Authorization": "Bearer test",
            **({"Host": parts.netloc} if parts.netloc else {}),
            **(headers or {}),
        }
        if isinstance(body, dict | list):
            body, sent = json.dumps(body), {"Content-Type": "application/json", **sent}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, parts.path + (f"?{parts.query}" if parts.query else ""), body, sent)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())
        finally:
            connection.close()

    def control(self, method, path, body=None):
        answer = self.request(method, f"/_drypool/{path}", body)
        assert answer.status < 300, answer.text
        return answer.json if answer.text else None

    def exec(self, *command, env=None, flags=(), **options):
        """Runs a command with its clients pointed at this server."""
        return drypool(
            "exec", *flags, "--", *command, env={"DRYPOOL_URL": self.url, **(env or {})}, **options
        )

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
        self.process.communicate(timeout=60)
        return self.process.returncode
