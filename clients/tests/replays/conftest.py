"""Tests with the vendors' Python SDKs. test_scenarios.py runs each file under `drypool exec`.

A test runs under the built-in scenario that it is named after, in the account of account.yaml.
"""

import json
import os
import urllib.request

import pytest


def control(method, path, body=None):
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(f"{os.environ['DRYPOOL_URL']}/_drypool/{path}", data, method=method)
    with urllib.request.urlopen(request, timeout=60) as answer:
        return json.load(answer)


class Emulator:
    control = staticmethod(control)

    def lift(self):
        control("DELETE", "scenarios")

    def pool(self, name):
        return next((pool for pool in control("GET", "pools")["pools"] if pool["name"] == name), None)

    def requests(self, intent):
        """The status of each such request, or "lost" for one without an answer."""
        entries = control("GET", "journal")["entries"]
        return ["lost" if e.get("dropped") else e["status"] for e in entries if e.get("intent") == intent]


@pytest.fixture(autouse=True)
def emulator(request):
    control("POST", "reset")
    control("POST", "scenarios", {"use": request.node.name.removeprefix("test_").replace("_", "-")})
    return Emulator()
