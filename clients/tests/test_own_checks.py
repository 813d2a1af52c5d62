"""A team's own checks, and a team's own module."""

import json
import re

import jsonschema
import pytest
import yaml
from support import ROOT, drypool, need
from test_grading import CHECKS, REFERENCE

EXAMPLE = ROOT / "docs/examples/checks.yaml"
MODULES = ROOT / "clients/terraform/modules"


def test_the_published_schema_takes_the_built_in_checks_and_the_manuals():
    schema = json.loads(drypool("conform", "client", "--schema").stdout)
    jsonschema.validate(CHECKS, schema)
    jsonschema.validate(yaml.safe_load(EXAMPLE.read_text()), schema)

    manual = (ROOT / "docs/checks.md").read_text()
    assert re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1] == EXAMPLE.read_text()
    for name in [*schema["$defs"]["name-alone"]["enum"], *schema["$defs"]["with-argument"]["properties"]]:
        assert re.search(f"`{name}[`:]", manual), name


def test_own_checks_pass_a_sound_client_and_fail_a_faulty_one(grade, tmp_path):
    chosen = ("--checks", EXAMPLE, "--only", "team.*")
    assert [result["verdict"] for result in grade(*chosen, "--", REFERENCE).results] == ["pass"] * 4

    faulty = ("--cloud", "gke", "--", REFERENCE, "--defect", "retry.throttle")
    graded = grade(*chosen, "--write-known", "known", *faulty)
    assert [result["verdict"] for result in graded.results] == ["pass", "fail"]
    assert f"--checks {EXAMPLE}" in graded.results[1]["repeat"]
    assert grade(*chosen, "--known", "known", *faulty).returncode == 0

    (tmp_path / "other.yaml").write_text(EXAMPLE.read_text().replace("team: ml", "team: web"))
    (result,) = grade("--checks", "other.yaml", "--only", "team.mig-pool", "--", REFERENCE).results
    assert result["found"] == '0: node.metadata.labels.team is "ml", expected "web"'


APPLY = [{"run": "apply"}]
THROTTLE = {"operation": "pool.create", "effect": "throttle", "times": 1}
LOST = {"operation": "pool.create", "effect": "drop-before", "times": 1}
ONE_CREATE = {"requests": {"match": {"intent": "pool.create"}, "accepted": True, "count": 1}}


@pytest.mark.parametrize(
    ("conditions", "steps", "verdict"),
    [
        ({"faults": [THROTTLE]}, APPLY, "pass"),
        ({"faults": [THROTTLE, THROTTLE | {"operation": "pool.delete"}]}, APPLY, "blocked"),
        ({"use": "aks-etag-race"}, APPLY, "blocked"),
        ({"faults": [LOST]}, [{"run": "apply", "expect": [ONE_CREATE]}], "pass"),
    ],
)
def test_each_fault_must_fire_and_a_lost_request_is_not_accepted(grade, tmp_path, conditions, steps, verdict):
    check = {"claim": "It copes.", "clouds": ["gke"], "conditions": conditions, "steps": steps}
    (tmp_path / "own.json").write_text(json.dumps({"own": check}))
    (result,) = grade("--checks", "own.json", "--only", "own", "--", REFERENCE).results
    assert result["verdict"] == verdict, result.get("reason")


def test_an_intent_may_be_larger_than_a_pipe(grade, tmp_path):
    labels = {f"label{number}": "x" * 60 for number in range(2000)}
    check = {"claim": "It reads all.", "clouds": ["gke"], "pool": {"labels": labels}, "steps": APPLY}
    (tmp_path / "own.json").write_text(json.dumps({"own": check}))
    counting = (
        f'case $PWD in *-own/*) grep -o "label[0-9]" /dev/stdin | wc -l; exit 3;; esac; exec {REFERENCE} "$0"'
    )
    (result,) = grade("--checks", "own.json", "--only", "own", "--", "sh", "-c", counting).results
    assert result["reason"] == "2000"


@pytest.mark.parametrize(
    "cloud", ["gke", *(pytest.param(cloud, marks=pytest.mark.slow) for cloud in ("aks", "eks"))]
)
def test_a_module_is_graded_by_its_map(grade, cloud):
    need("terraform")
    before = sorted((MODULES / cloud).iterdir())
    checks = ("--only", "stable.import", "--only", "send.field/reservation")
    graded = grade("--deadline", "600", "--module", MODULES / cloud, *checks)
    assert [result["verdict"] for result in graded.results] == ["unsupported", "pass"], graded.stdout
    assert graded.results[0]["reason"].endswith("no variable takes it")
    assert sorted((MODULES / cloud).iterdir()) == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'cloud: aks\nvariables:\n  size: "{pool.machin}"',
            'drypool.yaml:3: variables.size: unknown part of pool "machin"',
        ),
        ("cloud: azure\nvariables: {}", 'drypool.yaml:1: cloud: unknown cloud "azure"'),
        (
            "cloud: aks\nvariables:\n  size: {pool.machine}",
            "drypool.yaml:3: variables.size: put {pool.machine} in quotes",
        ),
        (None, "drypool.yaml: No such file"),
    ],
)
def test_a_bad_map_is_refused_with_its_line(grade, tmp_path, text, message):
    if text is not None:
        (tmp_path / "drypool.yaml").write_text(text)
    graded = grade("--module", ".")
    assert graded.returncode == 2
    assert message in graded.stderr
