"""The `drypool` fixture: a server for one test, with every cloud client pointed at it."""

from __future__ import annotations

import json
import os
import subprocess
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest


class DrypoolError(RuntimeError):
    """The server did not start, or its control API refused a request."""


class Drypool:
    """Starts a server with the given flags, or attaches to the one at `url`."""

    def __init__(self, *flags: str, url: str | None = None) -> None:
        self._program = os.environ.get("DRYPOOL_BINARY", "drypool")
        self._token = os.environ.get("DRYPOOL_TOKEN")
        self._process: subprocess.Popen[str] | None = None
        self._faults: list[int] = []
        if url and flags:
            raise DrypoolError(f"a running server at {url} cannot take the flags {flags}")
        self.url = url or self._start(flags)
        self._first_seq = self.control("GET", "summary")["last_seq"]

    def _start(self, flags: tuple[str, ...]) -> str:
        command = [self._program, "serve", "--ephemeral", "--listen", "127.0.0.1:0", *flags]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        line = self._process.stdout.readline() if self._process.stdout else ""
        if not line:
            self.close()
            raise DrypoolError(f"{' '.join(command)} did not start; its stderr says why")
        return line.split()[-1]

    def environment(self, folder: Path) -> dict[str, str | None]:
        """The variables for clients, whose settings files go in `folder`. None marks one to remove."""
        command = [self._program, "env", "--json", "--url", self.url, "--state", str(folder)]
        variables: dict[str, str | None] = json.loads(subprocess.check_output(command))
        return variables

    def control(self, method: str, path: str, body: object = None) -> Any:
        """One request to the control API. `path` follows /_drypool/."""
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        request = urllib.request.Request(f"{self.url}/_drypool/{path}", data, headers, method=method)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request, timeout=60
            ) as answer:
                return json.loads(answer.read() or "{}")
        except urllib.error.HTTPError as refusal:
            raise DrypoolError(refusal.read().decode()) from None

    def add_fault(self, **fault: object) -> None:
        """Injects a fault, as in a scenario's `faults`, until close()."""
        self._faults.append(self.control("POST", "faults", fault)["id"])

    def journal(self) -> list[dict[str, Any]]:
        """The entries since this object was made."""
        return list(self.control("GET", f"journal?since={self._first_seq}")["entries"])

    def close(self) -> None:
        """Stops a server that was started here. From any other, removes the faults that were added."""
        if self._process:
            self._process.terminate()
            self._process.communicate()
        elif self._faults:
            for fault in self.control("GET", "faults")["faults"]:
                if fault["id"] in self._faults:
                    self.control("DELETE", f"faults/{fault['id']}")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "drypool(*flags): options for the test's drypool server")


@pytest.fixture
def drypool(
    request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Drypool]:
    """A fresh server, or the one that DRYPOOL_URL names, with the client environment set."""
    marker = request.node.get_closest_marker("drypool")
    server = Drypool(*(marker.args if marker else ()), url=os.environ.get("DRYPOOL_URL"))
    try:
        for name, value in server.environment(tmp_path_factory.mktemp("drypool")).items():
            if value is None:
                monkeypatch.delenv(name)
            else:
                monkeypatch.setenv(name, value)
        yield server
    finally:
        server.close()
