"""drypool exec, env and the command line."""

import json
import os
import re
import signal
import socket
import sqlite3
import ssl
import subprocess

import pytest
from support import DRYPOOL, ROOT, clean_environment, drypool, need, run, run_exec

GROUP = "https://management.azure.com/subscriptions/s/resourceGroups/g"
CLUSTER = f"{GROUP}/providers/Microsoft.ContainerService/managedClusters/c"
MAKE_CLUSTER = f"""
put() {{ curl -sS -o /dev/null -X PUT -H 'Authorization: Bearer x' -d "$2" "$1"; }}
arm() {{ put "$1?api-version=2025-10-01" "$2"; }}
arm {GROUP} '{{"location": "eastus"}}'
arm {CLUSTER} '{{"location": "eastus", "properties": {{"agentPoolProfiles": [{{"name": "a", "mode": "System"}}]}}}}'
"""


def child_environment(*flags, **options):
    output = run_exec("env", "-0", flags=("--ephemeral", *flags), **options).stdout
    return dict(entry.split("=", 1) for entry in output.split("\0") if entry)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_real_credentials_and_proxies_do_not_reach_the_child():
    names = """AWS_ACCESS_KEY_ID AWS_SESSION_TOKEN AWS_PROFILE AWS_ENDPOINT_URL_EKS AWS_WEB_IDENTITY_TOKEN_FILE
        AWS_CONTAINER_CREDENTIALS_FULL_URI ARM_CLIENT_SECRET ARM_OIDC_TOKEN AZURE_CONFIG_DIR AZURE_FEDERATED_TOKEN_FILE
        GOOGLE_CREDENTIALS GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE KUBECONFIG
        https_proxy HTTPS_PROXY ALL_PROXY grpc_proxy PULUMI_BACKEND_URL GITHUB_TOKEN GH_TOKEN CI_JOB_TOKEN KUBE_TOKEN"""
    seen = child_environment(
        env={**dict.fromkeys(names.split(), "real-thing"), "NO_PROXY": "*,.azure.com,corp.test"}
    )
    assert [name for name, value in seen.items() if "real-thing" in value] == []
    assert seen["https_proxy"] == seen["HTTPS_PROXY"] and seen["HTTPS_PROXY"].startswith("http://127.0.0.1:")
    assert seen["NO_PROXY"] == "localhost,127.0.0.1,::1"


def test_a_scripts_own_variables_stay_and_so_does_one_that_is_named():
    names = "GCP_REGION AWS_CLUSTER_NAME AZURE_LOCATION AWS_DATA_PATH KUBE_VERSION TF_VAR_API_TOKEN TF_WORKSPACE GH_TOKEN"
    seen = child_environment("--keep-env", "GH_TOKEN", env=dict.fromkeys(names.split(), "mine"))
    assert [name for name in names.split() if seen.get(name) != "mine"] == []


def test_the_polling_shortcut_is_only_for_the_instant_clock():
    assert child_environment()["GO_AZURE_SDK_SKIP_POLLING_DELAY"] == "true"
    assert "GO_AZURE_SDK_SKIP_POLLING_DELAY" not in child_environment("--clock", "60x")


def test_ansible_signs_in_and_pulumi_has_a_passphrase_unless_one_is_given():
    seen = child_environment(env={"AZURE_SECRET": "real"})
    assert (seen["AZURE_SECRET"], seen["AZURE_TENANT"]) == (
        seen["AZURE_CLIENT_SECRET"],
        seen["AZURE_TENANT_ID"],
    )
    assert seen["PULUMI_CONFIG_PASSPHRASE"] == ""
    assert child_environment(env={"PULUMI_CONFIG_PASSPHRASE": "mine"})["PULUMI_CONFIG_PASSPHRASE"] == "mine"
    assert "PULUMI_CONFIG_PASSPHRASE" not in child_environment(env={"PULUMI_CONFIG_PASSPHRASE_FILE": "file"})


def test_a_named_aws_profile_exists():
    result = run_exec("sh", "-c", 'cat "$AWS_CONFIG_FILE"', flags=("--ephemeral", "--aws-profile", "prod"))
    assert "[profile prod]" in result.stdout


@pytest.mark.parametrize(
    ("script", "status"), [("exit 7", 7), ("kill -TERM $$", 143), ("exec no-such-program", 127)]
)
def test_the_status_is_the_childs(script, status):
    assert run_exec("sh", "-c", script, check=False).returncode == status


def test_signals_are_passed_on_and_nothing_is_left_behind(tmp_path):
    script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done"
    command = [DRYPOOL, "exec", "--ephemeral", "--", "sh", "-c", script]
    environment = clean_environment(TMPDIR=str(tmp_path))
    with subprocess.Popen(command, env=environment, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 9
    assert list(tmp_path.iterdir()) == []


def test_the_summary_names_pools_refusals_warnings_and_all_that_was_not_imitated():
    script = f"""{MAKE_CLUSTER}
        arm {CLUSTER}/agentPools/b '{{"properties": {{"gpuInstanceProfile": "MIG1g"}}}}'
        arm {CLUSTER}/agentPools/c '{{"properties": {{"nodeTaints": ["\\u001b[2J"]}}}}'
        put https://graph.microsoft.com/v1.0/me x; put https://app.terraform.io/state x; put https://example.test/ x; true"""
    result = run_exec("sh", "-c", script, flags=("--ephemeral", "--fail-on-warning"), check=False)
    assert (result.returncode, result.stdout) == (1, "")
    wanted = [
        "2 pools made",
        "estimated cost",
        "--allow aks.mig.unsupported-size",
        "warning aks.taint.malformed",
    ]
    for text in [*wanted, "graph.microsoft.com/v1.0/me", "app.terraform.io:443\n", "--pass example.test:443"]:
        assert text in result.stderr
    assert "\x1b" not in result.stderr


def test_a_host_that_clients_ask_by_themselves_is_named_only_if_the_command_fails():
    ask = f"{need('curl')} -s https://aka.ms/br-module-index-data"
    assert run_exec("sh", "-c", f"! {ask}").stderr == ""
    assert "--pass aka.ms:443" in run_exec("sh", "-c", ask, check=False).stderr


def test_with_a_running_server_only_the_childs_doings_count(server):
    assert server.exec("sh", "-c", MAKE_CLUSTER, flags=["--fail-on-leak"], check=False).returncode == 1
    assert server.exec("true", flags=["--fail-on-leak"]).stderr == ""
    refused = server.exec("true", flags=["--clock", "manual"], check=False)
    assert refused.returncode == 2 and "DRYPOOL_URL" in refused.stderr


def test_jobs_with_tenants_share_a_server_and_are_judged_apart(server, tmp_path):
    warned = f"""{MAKE_CLUSTER} arm {CLUSTER}/agentPools/c '{{"properties": {{"nodeTaints": ["x"]}}}}'"""
    warned = warned.replace("/subscriptions/s/", "/subscriptions/$ARM_SUBSCRIPTION_ID/")
    strict = ("--fail-on-leak", "--fail-on-warning")
    other_job = ("drypool", "exec", "--tenant", "job-b", *strict, "--", "sh", "-c", warned)
    result = server.exec(
        "sh",
        "-c",
        '"$@" 2>&1; echo "status $?"',
        "sh",
        *other_job,
        flags=("--tenant", "job-a", *strict),
        cwd=tmp_path,
    )
    assert "2 pools left" in result.stdout and "warning aks.taint.malformed" in result.stdout
    assert result.stdout.endswith("status 1\n") and result.stderr == ""


@pytest.mark.parametrize(
    ("tenant", "variable"),
    [
        ("job-1", "GOOGLE_PROJECT"),
        ("210987654321", "AWS_ACCESS_KEY_ID"),
        ("11111111-2222-4333-8444-555555555555", "ARM_SUBSCRIPTION_ID"),
    ],
)
def test_a_tenant_is_what_it_looks_like_and_gives_the_rest(tenant, variable):
    seen, usual = child_environment("--tenant", tenant), child_environment()
    assert seen[variable] == tenant
    assert all(
        seen[name] != usual[name] for name in ("GOOGLE_PROJECT", "AWS_ACCESS_KEY_ID", "ARM_SUBSCRIPTION_ID")
    )


def test_env_points_a_shell_at_a_running_server(server, tmp_path):
    folder = tmp_path / "it's a $(folder)"
    script = (
        f'eval "$(drypool env --url {server.url} --state "$1")"; {MAKE_CLUSTER} echo "${{AWS_PROFILE:-gone}}"'
    )
    assert run("sh", "-ec", script, "sh", folder, env={"AWS_PROFILE": "real"}).stdout == "gone\n"
    assert len(server.control("GET", "pools")["pools"]) == 1
    variables = json.loads(drypool("env", "--json", "--url", server.url, "--state", folder).stdout)
    assert variables["AWS_ENDPOINT_URL"] == server.url


def certificate_after_start(serve, folder):
    server = serve("--state", folder)
    context = ssl.create_default_context(cafile=folder / "clients/ca-bundle.pem")
    with context.wrap_socket(
        socket.create_connection(("127.0.0.1", server.port)),
        server_hostname="oidc.eks.us-west-2.amazonaws.com",
    ) as tls:
        certificate = tls.getpeercert(binary_form=True)
    assert server.stop() == 0
    return certificate


def test_certificates_survive_a_restart_and_a_discarded_ca_is_not_trusted(serve, tmp_path):
    first = certificate_after_start(serve, tmp_path)
    assert certificate_after_start(serve, tmp_path) == first
    discarded = (tmp_path / "ca.pem").read_text()
    seen = run_exec(
        "sh", "-c", 'cat "$SSL_CERT_FILE"', env={"SSL_CERT_FILE": str(tmp_path / "clients/ca-bundle.pem")}
    )
    assert discarded not in seen.stdout and seen.stdout.count("BEGIN CERTIFICATE") > 1
    (tmp_path / "ca-key.pem").unlink()
    assert certificate_after_start(serve, tmp_path) != first
    assert discarded not in (tmp_path / "clients/ca-bundle.pem").read_text()


def assert_one_clear_line(result, cause):
    assert result.returncode != 0 and result.stdout == ""
    assert len(result.stderr.splitlines()) == 1 and cause in result.stderr, result.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--clok", "manual"], "did you mean --clock"),
        (["--clock", "fast"], "'fast'"),
        (["--listen", "nowhere"], "ADDRESS:PORT"),
        (["--seed"], "needs a value"),
        (["--as-of", "2024-02-30"], "date"),
        (["--allow", "aks.mig.unsuported-size"], "aks.mig.unsupported-size"),
        (["--allow", "request.malformed"], "cannot be switched off"),
        (["--state", "/dev/null/x"], "state folder"),
    ],
)
def test_a_bad_flag_gets_one_clear_line(flags, cause, tmp_path):
    env = {"DRYPOOL_LISTEN": "127.0.0.1:0"}
    assert_one_clear_line(drypool("serve", *flags, env=env, cwd=tmp_path, check=False), cause)
    assert list(tmp_path.iterdir()) == []


def test_a_busy_port_leaves_no_folder(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = drypool("serve", "--listen", f"127.0.0.1:{busy.getsockname()[1]}", cwd=tmp_path, check=False)
    assert_one_clear_line(result, "in use")
    assert list(tmp_path.iterdir()) == []


def test_a_state_folder_has_one_server_and_keeps_its_key_private(serve, tmp_path):
    serve("--state", tmp_path)
    assert_one_clear_line(drypool("exec", "--state", tmp_path, "--", "true", check=False), "another drypool")
    assert os.stat(tmp_path / "ca-key.pem").st_mode & 0o077 == 0
    assert (tmp_path / ".gitignore").read_text() == "*\n"


@pytest.mark.parametrize("damage", ["newer", "corrupt"])
def test_an_unusable_state_folder_is_left_untouched(damage, tmp_path):
    run_exec("sh", "-c", MAKE_CLUSTER, flags=("--state", tmp_path))
    database = tmp_path / "state.db"
    if damage == "newer":
        connection = sqlite3.connect(database)
        connection.execute("PRAGMA user_version = 1000")
        connection.close()
    else:
        database.write_bytes(database.read_bytes()[:4096] + b"\xff" * 8192)
    before = contents(tmp_path)
    assert_one_clear_line(drypool("exec", "--state", tmp_path, "--", "true", check=False), damage)
    assert contents(tmp_path) == before


def test_a_bad_case_file_is_refused_with_its_name_and_the_place(tmp_path):
    file = tmp_path / "mine.json"
    file.write_text(
        json.dumps({"cases": [{"name": "a", "steps": [{"method": "GET", "url": "/", "expct": {}}]}]})
    )
    assert_one_clear_line(
        drypool("conform", "cases", file, check=False), "mine.json: cases[0].steps[0]: unknown key 'expct'"
    )


def test_cases_run_against_a_url_and_can_fail(server, tmp_path):
    assert drypool("conform", "cases", "--url", server.url, "eks").stdout.endswith(" passed, 0 failed\n")
    file = tmp_path / "mine.json"
    file.write_text(
        json.dumps(
            {"cases": [{"name": "a", "steps": [{"method": "GET", "url": f"{GROUP}?api-version=2025-10-01"}]}]}
        )
    )
    result = drypool("conform", "cases", "--url", server.url, file, check=False)
    assert result.returncode == 1 and "FAIL a: step 1: status 404" in result.stdout


def test_explain_says_whose_wording_it_is():
    assert "drypool's own" in drypool("explain", "aks.mig.unsupported-size").stdout
    assert "the cloud's own" in drypool("explain", "aks.pool.name").stdout


@pytest.mark.parametrize(
    ("page", "command"),
    [("rules.md", [DRYPOOL, "explain", "--markdown"]), ("coverage.md", [ROOT / "scripts/coverage-page"])],
)
def test_generated_pages_are_current(page, command):
    generated = run(*command, env={"DRYPOOL_BINARY": DRYPOOL}).stdout
    assert (ROOT / "docs" / page).read_text() == generated, f"write the output of {command} to docs/{page}"


def test_cases_leave_the_server_of_the_shell_alone(server):
    assert "0 failed" in drypool("conform", "cases", "control-views", env={"DRYPOOL_URL": server.url}).stdout
    assert drypool("journal", "--url", server.url, "--format", "jsonl").stdout == ""


def test_the_manual_counts_the_rules_by_evidence():
    rules = [
        (rule["evidence"]["kind"], rule["kind"]) for rule in json.loads(drypool("explain", "--json").stdout)
    ]
    page = re.sub(r"(?m)^(\| `[\w-]+` \|)[^|\d]+\|", r"\1", (ROOT / "docs/fidelity.md").read_text())
    columns = ("refusal", "failure", "warning", "structural")
    rows = [
        f"| `{evidence}` | {' | '.join(str(rules.count((evidence, kind))) for kind in columns)} |"
        for evidence in sorted({evidence for evidence, _ in rules})
    ]
    assert [row for row in rows if row not in page] == []
