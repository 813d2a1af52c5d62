"""drypool conform client, with the reference client and with adapters that misbehave."""

import json
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from support import DRYPOOL, ROOT, TIMEOUT, clean_environment, drypool, need, offline, run

REFERENCE = ROOT / "clients/reference/adapter"
CHECKS = json.loads((ROOT / "conformance/grader/checks.json").read_text())
SCHEMA = json.loads((ROOT / "conformance/grader/protocol.schema.json").read_text())
MANUAL = (ROOT / "docs/grading.md").read_text()
PLAIN = '{"protocol": 1, "name": "plain", "clouds": ["gke"]}'


@pytest.fixture
def adapter(tmp_path):
    """Writes a shell adapter. In checks, but not in the smoke run, `later` comes first; the rest is the reference."""

    def write(script="", later=""):
        path = tmp_path / "adapter"
        lines = ["#!/bin/sh", script, f"case $PWD in */describe|*-smoke/*) ;; *) {later} ;; esac"]
        path.write_text("\n".join([*lines, f'exec {shlex.quote(str(REFERENCE))} "$@"\n']))
        path.chmod(0o755)
        return "./adapter"

    return write


def on_update(script):
    return f"[ ! -e record.json ] || {{ {script}; }}"


def validate(value, kind):
    jsonschema.validate(value, {"$defs": SCHEMA["$defs"], "$ref": f"#/$defs/{kind}"})


def still_running(pid_file):
    pids = pid_file.read_text().split()
    assert pids
    return [pid for pid in pids if Path("/proc", pid).exists()]


def test_the_reference_client_passes_everything_and_hears_only_the_published_protocol(
    grade, adapter, tmp_path
):
    graded = grade("--strict", "--", adapter(later=f'tee -a {tmp_path}/heard | {REFERENCE} "$@"; exit'))
    assert graded.returncode == 0, graded.stdout
    assert {result["verdict"] for result in graded.results} == {"pass"}
    assert {result["id"].partition("/")[0] for result in graded.results} == set(CHECKS)

    heard = (tmp_path / "heard").read_text().splitlines()
    assert len(heard) == sum(len(result["steps"]) for result in graded.results)
    intents = jsonschema.Draft202012Validator({"$defs": SCHEMA["$defs"], "$ref": "#/$defs/intent"})
    for line in heard:
        intents.validate(json.loads(line))
    validate(json.loads(run(REFERENCE, "describe").stdout), "description")


@pytest.mark.parametrize("check", CHECKS)
def test_each_defect_fails_its_own_check_on_every_cloud(grade, check):
    graded = grade("--strict", "--only", check, "--", REFERENCE, "--defect", check)
    assert graded.returncode == 1, graded.stdout
    failed = {result["cloud"] for result in graded.results if result["verdict"] == "fail"}
    assert failed == {result["cloud"] for result in graded.results}, graded.stdout


def test_a_client_may_make_a_lost_pool_again_under_a_new_name(grade, adapter):
    need("jq")
    renamed = f"""rm record.json; jq '.pool.name = "again"' | {REFERENCE} apply; exit"""
    graded = grade(
        "--cloud",
        "gke",
        "--only",
        "read.gone",
        "--",
        adapter(later=on_update(f"[ $1 != apply ] || {{ {renamed}; }}")),
    )
    assert [result["verdict"] for result in graded.results] == ["pass"], graded.stdout


@pytest.mark.slow
def test_no_defect_disturbs_another_check():
    run(*offline(), ROOT / "scripts/defects", env={"DRYPOOL_BINARY": DRYPOOL}, timeout=4 * TIMEOUT)


def test_the_manual_has_every_check_and_sound_examples():
    assert dict(re.findall(r"^\| `([\w.-]+?)(?:/\*)?` \| (MUST|SHOULD),", MANUAL, re.MULTILINE)) == {
        check: facts["level"] for check, facts in CHECKS.items()
    }
    description, intent = re.findall(r"```json\n(.*?)```", MANUAL, re.DOTALL)
    validate(json.loads(description), "description")
    validate(json.loads(intent), "intent")


def test_the_manuals_shell_adapter_works(grade, tmp_path):
    need("aws"), need("jq")
    (tmp_path / "adapter").write_text(re.search(r"```sh\n(#!/bin/sh\n.*?)```", MANUAL, re.DOTALL)[1])
    graded = grade(
        "--only", "update.clear", "--only", "read.paging", "--only", "send.gpu-image", "--", "sh", "adapter"
    )
    assert [result["verdict"] for result in graded.results] == ["unsupported", "pass", "pass"], graded.stdout


def test_a_client_that_does_nothing_fails_the_smoke_run(grade, adapter, tmp_path):
    graded = grade("--write-known", "known", "--", adapter(f"echo '{PLAIN}'; exit"))
    assert graded.returncode == 2
    assert [(result["id"], result["found"]) for result in graded.results] == [("smoke", "no pool")]
    assert not (tmp_path / "known").exists()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("exit 0", "stdout must be one JSON object: it is empty"),
        ("echo hello; exit", "stdout must be one JSON object"),
        ("head -c 3000000 /dev/urandom; exit", "stdout must be one JSON object"),
        ("echo broken >&2; exit 1", "exited with status 1\n  | broken"),
        ("kill -KILL $$", "killed by signal 9"),
        ("exec yes", "missed its deadline of 2 s"),
        (f"echo '{PLAIN.replace('1', '2')}'; exit", '"protocol" must be 1'),
        (f"echo '{PLAIN.replace('gke', 'oke')}'; exit", '"clouds" must be a list of aks, eks, gke'),
        (f"echo '{PLAIN}'; exit", "does not list aks"),
    ],
)
def test_an_unsound_description_is_explained(grade, adapter, script, message):
    graded = grade("--cloud", "aks", *(["--deadline", "2"] if "yes" in script else []), "--", adapter(script))
    assert graded.returncode == 2
    assert message in graded.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--", "./missing"], "could not be started"),
        ([], "name an adapter"),
        (["--cloud", "azure", "--", "true"], "--cloud takes aks, eks or gke"),
        (["--only", "op.failur", "--", "true"], "the nearest is op.failure"),
        (["--cloud", "aks", "--only", "read.paging", "--", "true"], "leave no check"),
        (["--suite", "2020-01-01", "--", "true"], "leave no check"),
        (["--suite", "soon", "--", "true"], "--suite takes a date"),
        (["--known", "missing", "--", "true"], "cannot read missing"),
        (
            ["--merge", ROOT / "conformance/grader/checks.json"],
            "is not what `drypool conform client --json` writes",
        ),
    ],
)
def test_bad_arguments_are_explained(grade, arguments, message):
    graded = grade(*arguments)
    assert graded.returncode == 2
    assert message in graded.stderr


@pytest.mark.parametrize(
    ("check", "later", "verdict", "reason"),
    [
        ("send.zero", "exit 7", "crash", "apply exited with status 7"),
        ("send.zero", "echo no zeros; exit 3", "unsupported", "no zeros"),
        ("send.zero", f'{REFERENCE} "$@"; exit 3', "crash", "after a write"),
        ("op.failure", "exit 3", "fail", "cannot be declined"),
        ("retry.throttle", "exit 3", "fail", "cannot be declined"),
        ("op.failure", "exit 1", "blocked", "no operation failed"),
        ("op.failure", f'{REFERENCE} "$@" 2>/dev/null; exit', "fail", "the cloud's words"),
        ("retry.busy", "exit 0", "blocked", "never met the fault"),
        ("read.gone", "exit 1", "blocked", "the first apply exited with status 1"),
        (
            "stable.no-write",
            '[ "$1" != plan ] || exec echo maybe',
            "crash",
            "plan: stdout must be one JSON object",
        ),
        ("send.field/spot", "exit 1", "fail", "apply to succeed"),
        ("update.immutable", on_update("exit 1"), "fail", "a reason why it cannot be"),
        ("update.immutable", on_update("echo the MIG profile cannot change; exit 1"), "pass", ""),
        ("update.immutable", on_update("echo cannot; exit 1"), "fail", "a reason why it cannot be"),
        ("update.immutable", on_update(f'{REFERENCE} "$@"; exit 1'), "fail", "leaves things as they were"),
    ],
)
def test_each_way_of_ending_gets_its_verdict(grade, adapter, check, later, verdict, reason):
    (result,) = grade("--cloud", "gke", "--only", check, "--", adapter(later=later)).results
    assert result["verdict"] == verdict
    assert reason in result.get("reason", "")


def test_a_retry_sooner_than_retry_after_fails(grade, adapter):
    hasty = f'intent=$(cat); for _ in 1 2 3; do echo "$intent" | {REFERENCE} --defect retry.throttle "$@" && exit; done'
    (result,) = grade("--cloud", "aks", "--only", "retry.throttle", "--", adapter(later=hasty)).results
    assert "as Retry-After asks" in result["wanted"]


def test_an_interrupted_client_may_outlast_its_adapter(grade, adapter, tmp_path):
    """The adapter dies of the signal at once, and the client's record is in place only a moment later."""
    (tmp_path / "client").write_text(
        f"trap : INT; mkdir draft; cd draft; {REFERENCE} apply; sleep 0.5; mv record.json .."
    )
    wrapper = f"""python3 -c 'import os; os.spawnlp(os.P_WAIT, "sh", "sh", "{tmp_path}/client")'"""
    script = adapter(later=f'[ "$1" != apply ] || exec {wrapper}')
    (result,) = grade("--cloud", "gke", "--only", "op.interrupted", "--", script).results
    assert result["verdict"] == "pass", result


def hang(pid_file):
    """Ignores signals, and has a child in its group and a grandchild in another session."""
    return f"""trap '' INT TERM; sleep 999 & echo $$ $! >>{pid_file}
        (setsid sleep 999 & echo $! >>{pid_file}); touch {pid_file}.ready; wait"""


def test_a_hanging_adapter_crashes_and_leaves_no_process(grade, adapter, tmp_path):
    script = f"""[ "$1" != describe ] || exec echo '{PLAIN}'\n{hang(tmp_path / "pids")}"""
    graded = grade("--deadline", "2", "--", adapter(script))
    assert (graded.returncode, graded.results[0]["reason"]) == (2, "apply missed its deadline of 2 s")
    assert still_running(tmp_path / "pids") == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_process_and_no_file(adapter, tmp_path, number):
    (scratch := tmp_path / "scratch").mkdir()
    command = [DRYPOOL, "conform", "client", "--", adapter(hang(tmp_path / "pids"))]
    with subprocess.Popen(command, cwd=tmp_path, env=clean_environment(TMPDIR=str(scratch))) as grader:
        while grader.poll() is None and not (tmp_path / "pids.ready").exists():
            time.sleep(0.02)
        grader.send_signal(number)
        assert grader.wait(TIMEOUT) == 128 + number
    assert still_running(tmp_path / "pids") == []
    assert list(scratch.iterdir()) == []


def test_a_failure_can_be_repeated_listed_and_found_stale(grade, tmp_path):
    chosen = ("--cloud", "gke", "--only", "send.total-count")
    defective = ("--", REFERENCE, "--defect", "send.total-count")
    graded = grade(*chosen, "--write-known", "known", *defective)
    assert graded.returncode == 1
    for part in ("wanted:   count 3", "found:    9", "at stake:", '"initialNodeCount":3'):
        assert part in graded.stdout

    (first,) = graded.results
    again = run("sh", "-c", first["repeat"], check=False, env={"TMPDIR": str(tmp_path)})
    (journal,) = tmp_path.glob("drypool-*/gke-send.total-count/journal.json")
    assert again.returncode == 1
    assert json.loads(journal.read_text())[0]["tenant"] == first["requests"][0]["tenant"]

    listed = grade(*chosen, "--known", "known", *defective)
    assert (listed.returncode, listed.results[0]["verdict"]) == (0, "known")
    mended = grade(*chosen, "--known", "known", "--", REFERENCE)
    assert mended.returncode == 1
    assert mended.stdout.startswith("Failed: gke send.total-count (stale).")
    assert "line 2 of the known failures lists it" in mended.stdout


def test_reports_merge_and_keep_the_clients_words_as_text(grade, adapter, tmp_path):
    name = '<b>"a" & {table}\x1b[2J'
    (tmp_path / "name").write_text(json.dumps({"protocol": 1, "name": name, "clouds": ["gke"]}))
    script = adapter(
        f'[ "$1" != describe ] || exec cat {tmp_path}/name', r"printf '<script>]]>\033]0;\377\0'; exit 9"
    )
    graded = grade("--only", "send.zero", "--json", "odd.json", "--", script)
    assert "\x1b" not in graded.stdout + graded.stderr
    grade("--only", "send.zero", "--json", "good.json", "--", REFERENCE)

    merge = ("--merge", "odd.json", "--merge", "good.json", "--html", "matrix.html", "--junit", "junit.xml")
    assert drypool("conform", "client", *merge, cwd=tmp_path, check=False).returncode == 1
    suites = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert [suite.get("errors") for suite in suites] == ["1", "0", "0", "0"]
    assert suites[0].get("name").startswith('<b>"a" & {table}')
    assert "<script>]]>" in suites.find(".//error").text
    page = (tmp_path / "matrix.html").read_text()
    assert re.findall(r'<td class="(\w+)"', page) == ["crash", "pass", "pass", "pass"]
    assert "&lt;script&gt;" in page
    assert "<script" not in page and "<b>" not in page


def test_a_report_opens_with_its_verdict_and_a_merge_keeps_the_failure(grade, tmp_path):
    chosen = ("--cloud", "gke", "--only", "retry.busy", "--only", "send.zero", "--html", "page.html")
    flaky = (
        "sh",
        "-c",
        f'[ "$1" != describe ] || exec {REFERENCE} describe; exec {REFERENCE} --defect retry.busy "$1"',
        "sh",
    )
    grade(*chosen, "--strict", "--json", "bad.json", "--", *flaky)
    good = grade(*chosen, "--json", "good.json", "--", REFERENCE)
    assert good.stdout.startswith("Passed: no check fails the run. MUST: 1 of 1 pass. SHOULD: 1 of 1 pass.")

    for first, second in (("bad.json", "good.json"), ("good.json", "bad.json")):
        merged = grade("--merge", first, "--merge", second, "--html", "page.html")
        assert (merged.returncode, [result["verdict"] for result in merged.results]) == (1, ["pass", "fail"])
        assert (
            '<p class="verdict fail">Failed: gke retry.busy (fail).' in (tmp_path / "page.html").read_text()
        )


@pytest.mark.parametrize(
    "arguments", [("--", "false"), ("--only", "nothing", "--", "true"), ("--merge", "missing")]
)
def test_a_run_that_cannot_start_leaves_no_older_report(grade, tmp_path, arguments):
    (tmp_path / "page.html").write_text("Passed")
    assert grade("--html", "page.html", *arguments).returncode == 2
    assert not (tmp_path / "page.html").exists()


def test_declining_is_counted_in_the_verdict(grade, adapter):
    description = PLAIN.replace("}", ', "unsupported": {"gpu": "no", "capacity": "no"}}')
    graded = grade(
        "--only", "send.field", "--", adapter(f"""[ "$1" != describe ] || exec echo '{description}'""")
    )
    assert graded.stdout.startswith(
        "Nothing shown: no check fails the run, and none passed. MUST: 0 of 5 pass, 5 unsupported."
    )
