"""What is installed and packaged, `drypool doctor`, and the examples for containers and CI."""

import json
import re
import shlex
import subprocess
import time
from pathlib import Path

import pytest
import yaml
from support import DRYPOOL, ROOT, drypool, free_port, need, offline, run

BUILD = Path(DRYPOOL).parent
EXAMPLES = ROOT / "docs" / "examples"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def commands(*words):
    """Each command's words and options, as --help gives them."""
    text = drypool(*words, "--help").stdout
    if "COMMAND ..." not in text.splitlines()[0]:
        return {words: re.findall(r"^ +(--[\w-]+)", text, re.M)}
    return {k: v for name in re.findall(r"^ +(\w+) ", text, re.M) for k, v in commands(*words, name).items()}


def test_the_man_page_has_every_command_and_option(prefix):
    source = run("gzip", "-dc", prefix / "share/man/man1/drypool.1.gz").stdout
    page = run(need("groff"), "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=300n", input=source)
    sections = re.split(r"^   (?=drypool )", page.stdout, flags=re.M)

    assert page.stderr == ""
    assert ("snapshot", "save") in commands()
    for words, options in commands().items():
        (section,) = [text for text in sections if re.match(rf"drypool {' '.join(words)}\s", text)]
        assert [option for option in options if option not in section.split()] == []


def complete_in_bash(prefix, line):
    script = (
        'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _drypool; printf "%s\\n" "${COMPREPLY[@]}"'
    )
    return run(
        "bash", "-c", script, prefix / "share/bash-completion/completions/drypool", *line.split(" ")
    ).stdout


def complete_in_fish(prefix, line):
    script = f"source {prefix}/share/fish/vendor_completions.d/drypool.fish; complete --do-complete '{line}'"
    return run(need("fish"), "--no-config", "-c", script, cwd=prefix / "bin").stdout


def complete_in_zsh(prefix, line):
    """zsh completes only on a terminal, so this types into one and has the line echoed."""
    start = f"fpath=({prefix}/share/zsh/site-functions $fpath); autoload compinit; compinit -uD; drypool() {{ echo got: $@; }}"
    script = 'zmodload zsh/zpty; zpty z zsh -fi; zpty -w z "$1"; zpty -w z "$2"; zpty -w z exit; zpty -r z'
    output = run(
        need("zsh"), "-fc", script, "zsh", start, f"{line}\t", cwd=prefix / "bin", check=False
    ).stdout
    return re.findall(r"got: (.*)", output)[-1].split()[-1]


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish, complete_in_zsh])
def test_shells_complete_commands_and_options(prefix, complete):
    for line, word in [
        ("drypool snap", "snapshot"),
        ("drypool snapshot res", "restore"),
        ("drypool exec --ephemeral --fail-on-l", "--fail-on-leak"),
        ("drypool conform client --stri", "--strict"),
    ]:
        assert [row.split("\t")[0] for row in complete(prefix, line).splitlines()] == [word]
    assert "--fail-on-leak" not in complete(prefix, "drypool serve --fail-on-l")


def test_the_package_depends_on_its_libraries_and_its_program_runs(tmp_path):
    need("dpkg-shlibdeps")
    run("cpack", "-G", "DEB", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("drypool_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    run("dpkg-deb", "--extract", package, tmp_path / "root")

    for name in ["microhttpd", "gnutls", "sqlite3", "cjson", "curl", "yaml", "pcre2", "ca-certificates"]:
        assert name in depends
    for path in ["doc/drypool/copyright", "doc/drypool/NOTICE", "zsh/vendor-completions/_drypool"]:
        assert (tmp_path / "root/usr/share" / path).is_file()
    assert run(tmp_path / "root/usr/bin/drypool", "conform", "cases", "gke", cwd=tmp_path).stdout


def doctor(*arguments, **options):
    return run(*offline(), DRYPOOL, "doctor", *arguments, check=False, **options)


def test_doctor_passes_working_clients():
    names = ["terraform", "kubectl", "aws"]
    for name in names:
        need(name)
    result = doctor(*names)
    assert result.returncode == 0 and sorted(re.findall(r"^ok +(\S+)", result.stdout, re.M)) == sorted(names)


@pytest.mark.slow
def test_doctor_passes_every_client_and_provider():
    result = doctor("--providers", "--timeout", "600")
    assert result.returncode == 0 and "absent" not in result.stdout, result.stdout


@pytest.mark.parametrize(
    "script, verdict",
    [
        ("echo no such module; exit 3", "is installed, but does not start\n        | no such module"),
        ("echo '[]'", "sent drypool no request"),
        (
            '[ "$1" = --version ] || { curl -s "$AWS_ENDPOINT_URL/clusters"; exit 9; }',
            "reached drypool, but failed",
        ),
        ('[ "$1" = --version ] || exec sleep 600', "did not end within 3 s"),
    ],
)
def test_doctor_says_what_is_wrong_with_a_client(tmp_path, script, verdict):
    (tmp_path / "aws").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "aws").chmod(0o755)
    patience = ["--timeout", "3"] if "sleep" in script else []

    result = doctor("aws", *patience, env={"PATH": f"{tmp_path}:/usr/sbin:/usr/bin:/sbin:/bin"})
    assert (
        result.returncode == 1
        and verdict in result.stdout
        and "must honour AWS_ENDPOINT_URL" in result.stdout
    )


def test_the_compose_file_is_valid_and_wants_a_token():
    command = [need("docker-compose"), "--profile", "client", "config", "--format", "json"]
    services = json.loads(run(*command, cwd=ROOT, env={"DRYPOOL_TOKEN": "t"}).stdout)["services"]
    stages = re.findall(r"^FROM \S+ AS (\w+)", (ROOT / "Dockerfile").read_text(), re.M)

    assert [port["host_ip"] for port in services["drypool"]["ports"]] == ["127.0.0.1"]
    assert all(service["build"]["target"] in stages for service in services.values())
    assert "choose a token" in run(*command, cwd=ROOT, check=False).stderr


def test_the_github_workflow_passes_actionlint():
    run(need("actionlint"), EXAMPLES / "github-actions.yml")


def test_the_github_workflow_overrides_the_providers_that_init_installed(tmp_path):
    steps = yaml.safe_load((EXAMPLES / "github-actions.yml").read_text())["jobs"]["apply"]["steps"]
    [script] = [step["run"] for step in steps if step.get("name") == "Init"]
    provider = ".terraform/providers/example.test/team/cloud/1.2.3/linux_amd64"
    (tmp_path / "terraform").write_text(f"#!/bin/sh\nmkdir -p {provider}\n")
    (tmp_path / "terraform").chmod(0o755)

    run("sh", "-ec", f"PATH=$PWD:$PATH\n{script}", cwd=tmp_path, env={"GITHUB_ENV": "variables"})
    assert (tmp_path / "variables").read_text() == f"TF_CLI_CONFIG_FILE={tmp_path}/checked.tfrc\n"
    assert f'"example.test/team/cloud" = "{tmp_path}/{provider}"' in (tmp_path / "checked.tfrc").read_text()


def test_the_github_workflow_posts_a_report_after_a_failed_step(tmp_path):
    steps = yaml.safe_load((EXAMPLES / "github-actions.yml").read_text())["jobs"]["apply"]["steps"]
    scripts = {step.get("name"): f"PATH=$PWD:$PATH\n{step.get('run')}" for step in steps}
    for program, body in {"terraform": 'test "$1" != apply', "gh": 'cp "$5" posted'}.items():
        (tmp_path / program).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / program).chmod(0o755)

    assert run("sh", "-ec", scripts["Apply"], cwd=tmp_path, check=False).returncode == 1
    variables = {"GITHUB_STEP_SUMMARY": "summary", "FROM_FORK": "false", "PULL_REQUEST": "7"}
    run("sh", "-ec", scripts["Post the report"], cwd=tmp_path, env=variables)
    assert "`terraform apply` ended with status 1" in (tmp_path / "posted").read_text()
    assert (tmp_path / "summary").read_text() == (tmp_path / "posted").read_text()


def test_the_gitlab_jobs_commands_run_against_its_service(serve, tmp_path):
    job = yaml.safe_load((EXAMPLES / "gitlab-ci.yml").read_text())["node-groups"]
    command, *flags = job["services"][0]["command"]
    server = serve(*flags, "--token", "job-1")
    (tmp_path / "test-node-groups.sh").write_text(
        "#!/bin/sh\ncurl -sS https://eks.us-west-2.amazonaws.com/clusters\n"
    )
    (tmp_path / "test-node-groups.sh").chmod(0o755)

    script = "\n".join(job["script"] + job["after_script"]).replace("http://drypool:4680", server.url)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "curl").write_text(
        f'#!/bin/sh\ncase "$*" in *gitlab.test*) echo "$*" >posted ;; *) exec {need("curl")} "$@" ;; esac\n'
    )
    (tmp_path / "bin" / "curl").chmod(0o755)
    variables = {"DRYPOOL_TOKEN": "job-1", "CI_API_V4_URL": "https://gitlab.test/api/v4", "REPORT_TOKEN": "t"}
    variables |= {"CI_MERGE_REQUEST_PROJECT_ID": "3", "CI_MERGE_REQUEST_IID": "7"}
    run("sh", "-ec", f"PATH=$PWD/bin:$PATH\n{script}", cwd=tmp_path, env=variables)
    assert (
        "body@report.md https://gitlab.test/api/v4/projects/3/merge_requests/7/notes"
        in (tmp_path / "posted").read_text()
    )
    assert (tmp_path / "report.md").read_text().startswith("## drypool: no pool changed")
    assert command == "serve" and json.loads((tmp_path / "journal.jsonl").read_text())["cloud"] == "eks"


@pytest.mark.slow
def test_a_real_api_server_accepts_the_kubernetes_example(tmp_path):
    client, peer, port = (free_port() for _ in range(3))
    run("openssl", "genrsa", "-out", tmp_path / "key.pem", "2048")
    (tmp_path / "tokens").write_text("admin,admin,1,system:masters\n")
    etcd = f"--listen-client-urls http://127.0.0.1:{client} --advertise-client-urls http://127.0.0.1:{client} --listen-peer-urls http://127.0.0.1:{peer}"
    api = (
        f"--etcd-servers http://127.0.0.1:{client} --bind-address 127.0.0.1 --secure-port {port} --cert-dir . "
        "--advertise-address 127.0.0.1 --endpoint-reconciler-type none --token-auth-file tokens "
        "--service-account-issuer test --service-account-key-file key.pem --service-account-signing-key-file key.pem"
    )
    programs = [[need("etcd"), *shlex.split(etcd)], [need("kube-apiserver"), *shlex.split(api)]]
    kubectl = [
        need("kubectl"),
        f"--server=https://127.0.0.1:{port}",
        "--token=admin",
        "--insecure-skip-tls-verify",
    ]
    private = {"KUBECONFIG": str(tmp_path / "none"), "KUBECACHEDIR": str(tmp_path)}
    processes = [subprocess.Popen(program, cwd=tmp_path, stderr=subprocess.DEVNULL) for program in programs]
    try:
        while run(*kubectl, "get", "namespace", "default", env=private, check=False).returncode != 0:
            assert all(process.poll() is None for process in processes)
            time.sleep(1)
        run(
            *kubectl,
            "label",
            "namespace",
            "default",
            "pod-security.kubernetes.io/warn=restricted",
            env=private,
        )
        strictly = ["--validate=strict", "--warnings-as-errors"]
        assert (
            run(*kubectl, "apply", *strictly, "-f", EXAMPLES / "kubernetes.yaml", env=private).stdout.count(
                "created"
            )
            == 3
        )
    finally:
        for process in processes:
            process.kill()
            process.wait()
