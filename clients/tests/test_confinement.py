"""What `drypool exec` keeps from its command. Homes are made up, and hosts are mocks in a network of their own."""

import json
import os
import pty
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import DRYPOOL, clean_environment, drypool, need, offline, run, run_exec

REAL_STATE = '{"version": 4, "terraform_version": "1.9.0", "serial": 3, "lineage": "real", "resources": []}'
APPLY = "terraform apply -auto-approve -input=false -no-color"
AS_PLAIN_USER = [
    *("unshare", "--map-user=1000", "--map-group=1000", "--keep-caps", "sh", "-c"),
    'echo 0 > /proc/sys/user/max_user_namespaces && exec setpriv --inh-caps=-all --ambient-caps=-all "$@"',
    "sh",
]


class Network:
    """Loopback alone, with stranger.py on it. Commands run as a plain user, who may not make user namespaces."""

    def __init__(self, folder):
        self.folder = folder
        stranger = [sys.executable, Path(__file__).with_name("stranger.py"), folder]
        self.process = subprocess.Popen([*offline(), *stranger], stdout=subprocess.PIPE)
        assert self.process.stdout.readline() == b"ready\n"

    def run(self, *command, **options):
        enter = ["nsenter", "--target", self.process.pid, "--user", "--net", "--preserve-credentials"]
        return run(*enter, *AS_PLAIN_USER, *command, check=False, cwd=self.folder, **options)

    def exec(self, *command, flags=(), **options):
        return self.run(DRYPOOL, "exec", "--ephemeral", *flags, "--", *command, **options)

    def reached(self):
        log = self.folder / "reached"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return lines


@pytest.fixture(scope="module")
def shared_network(tmp_path_factory):
    if not offline():
        pytest.skip("this machine allows no network namespace for the mocks")
    network = Network(tmp_path_factory.mktemp("network"))
    yield network
    network.process.kill()
    network.process.communicate()


@pytest.fixture
def network(shared_network):
    shared_network.reached()
    return shared_network


def python(code):
    return [sys.executable, "-S", "-c", f"from socket import *\n{code}"]


def talk(family, address):
    return python(f"s = socket({family}); s.connect({address!r}); s.send(b'hello'); s.recv(1)")


def test_the_mocks_user_is_not_root_and_has_no_user_namespaces(network):
    assert network.run("id", "-u").stdout == "1000\n"
    assert network.run("unshare", "--user", "true").returncode != 0
    assert "CapEff:\t0000000000000000" in network.run("cat", "/proc/self/status").stdout


WAIT = "; import time; time.sleep(0.1)"


@pytest.mark.parametrize(
    ("command", "remedy"),
    [
        (talk("AF_INET", ("127.0.0.2", 8080)), "127.0.0.2:8080"),
        (talk("AF_INET", ("localhost", 5432)), "127.0.0.1:5432"),
        (talk("AF_INET", ("0.0.0.0", 5432)), "127.0.0.1:5432"),
        (talk("AF_INET6", ("::ffff:127.0.0.2", 8080)), "127.0.0.2:8080"),
        (python("socket(type=SOCK_DGRAM).sendto(b'x', ('127.0.0.2', 5353))" + WAIT), "127.0.0.2:5353"),
        (
            python("socket(type=SOCK_DGRAM).sendmsg([b'x'], [], 0, ('127.0.0.2', 5353))" + WAIT),
            "127.0.0.2:5353",
        ),
        (["curl", "-f", "http://127.0.0.2:8080/"], "127.0.0.2:8080"),
        (["curl", "-f", "--proxytunnel", "http://127.0.0.2:8080/"], "127.0.0.2:8080"),
        (talk("AF_UNIX", "agent.sock"), "{folder}/agent.sock"),
    ],
)
def test_another_server_is_refused_with_the_option_that_passes_it(network, command, remedy):
    remedy = remedy.format(folder=network.folder)
    refused = network.exec(*command)
    assert refused.returncode != 0 and network.reached() == []
    assert f"--pass {remedy}" in refused.stderr
    passed = network.exec(*command, flags=("--pass", remedy))
    assert passed.returncode == 0 and network.reached() != [], passed.stderr


def test_an_abstract_socket_is_refused_unless_unconfined(network):
    assert network.exec(*talk("AF_UNIX", "\0bus")).returncode != 0 and network.reached() == []
    assert network.exec(*talk("AF_UNIX", "\0bus"), flags=["--unconfined"]).returncode == 0


def test_a_pass_is_for_its_port_and_is_named_in_the_summary(network):
    result = network.exec("curl", "-fsS", "http://127.0.0.2:8080/a?b", flags=("--pass", "127.0.0.2"))
    assert result.stdout == "web" * 500_000 and network.reached() == ["web GET /a?b HTTP/1.1"]
    assert "passed through to 127.0.0.2:8080" in result.stderr
    assert (
        network.exec(*talk("AF_INET", ("127.0.0.2", 8080)), flags=("--pass", "127.0.0.2:80")).returncode != 0
    )


def test_to_keep_the_agents_variable_names_its_socket(network):
    env = {"SSH_AUTH_SOCK": str(network.folder / "agent.sock")}
    result = network.exec(*talk("AF_UNIX", "agent.sock"), flags=("--keep-env", "SSH_AUTH_SOCK"), env=env)
    assert result.returncode == 0


@pytest.mark.parametrize(
    ("host", "passes"),
    [
        ("registry.terraform.io", True),
        ("nvidia.github.io", True),
        ("helm.ngc.nvidia.com", True),
        ("mcr.microsoft.com", True),
        ("api.github.com", False),
        ("registry.terraform.io.example.test", False),
    ],
)
def test_downloads_are_tunnelled_through_the_users_proxy(network, host, passes):
    env = {"https_proxy": "http://127.0.0.1:3128", "no_proxy": "", "NO_PROXY": ""}
    result = network.exec("curl", "-sS", "--proxytunnel", f"http://{host}:443/file", env=env)
    expected = [f"proxy CONNECT {host}:443 HTTP/1.1", "tunnel GET /file HTTP/1.1"]
    assert network.reached() == (expected if passes else [])
    assert (f"passed through to {host}:443" in result.stderr) == passes
    assert "--pass api.github.com" not in result.stderr


@pytest.mark.parametrize("host", ["eks.us-west-2.amazonaws.com", "API.github.com.:443", "*.com", "a.test:0"])
def test_no_option_passes_a_real_api(host):
    result = run_exec("true", flags=("--ephemeral", "--pass", host), check=False)
    assert result.returncode == 2 and host in result.stderr


def test_an_early_refusal_gets_back_to_a_client_that_is_still_sending():
    code = """import http.client, os
proxy = http.client.HTTPConnection(os.environ["HTTP_PROXY"].removeprefix("http://"))
proxy.request("PUT", "http://management.azure.com/subscriptions/s", b" " * (30 << 20))
print(proxy.getresponse().status)"""
    assert run_exec(*python(code)).stdout == "413\n"


def test_the_commands_own_servers_work(network):
    code = """
for family, address in (AF_INET, ("127.0.0.1", 0)), (AF_INET, ("", 0)), (AF_UNIX, "own.sock"), (AF_UNIX, "\\0own"):
    server = create_server(address, family=family)
    socket(family).connect(server.getsockname())
server = socket(type=SOCK_DGRAM)
server.bind(("127.0.0.1", 0))
socket(type=SOCK_DGRAM).sendto(b"x", server.getsockname())
print(server.recv(1))"""
    result = network.exec(*python(code))
    assert (result.stdout, result.stderr) == ("b'x'\n", "")


def test_a_running_server_and_a_nested_exec_confine_too(network):
    script = """mkfifo line; drypool serve --ephemeral --listen 127.0.0.1:4680 > line & read -r _ < line
        export DRYPOOL_URL=http://127.0.0.1:4680
        drypool exec -- "$@"; echo $?
        drypool exec -- env -u DRYPOOL_URL drypool exec --ephemeral --pass 127.0.0.2 -- "$@"; echo $?
        drypool exec -- env -u DRYPOOL_URL drypool exec --ephemeral -- curl -fso /dev/null https://management.azure.com/metadata/endpoints; echo $?
        drypool exec --pass 127.0.0.2 -- drypool exec -- "$@"; echo $?
        kill $!"""
    result = network.run("sh", "-c", script, "sh", *talk("AF_INET", ("127.0.0.2", 8080)))
    assert result.stdout.split() == ["1", "1", "0", "0"], result.stderr
    assert network.reached() == ["web hello"]


def test_adapters_are_confined(network):
    adapter = ["--only", "smoke", "--", *talk("AF_INET", ("127.0.0.2", 8080))]
    refused = network.run(DRYPOOL, "conform", "client", *adapter)
    assert network.reached() == [] and "--pass 127.0.0.2:8080" in refused.stderr
    network.run(DRYPOOL, "conform", "client", "--pass", "127.0.0.2:8080", *adapter)
    assert network.reached() == ["web hello"]


def test_without_seccomp_exec_refuses_in_one_line(tmp_path):
    deny = """import ctypes, os, sys
library = ctypes.CDLL("libseccomp.so.2")
library.seccomp_init.restype = ctypes.c_void_p
rules = ctypes.c_void_p(library.seccomp_init(0x7FFF0000))
library.seccomp_rule_add(rules, 0x50000 + 38, library.seccomp_syscall_resolve_name(b"seccomp"), 0)
library.seccomp_load(rules)
os.execv(sys.argv[1], sys.argv[1:])"""
    old_kernel = [sys.executable, "-c", deny, DRYPOOL, "exec", "--ephemeral"]
    result = run(*old_kernel, "--", "echo", "ran", check=False)
    assert result.returncode != 0 and result.stdout == ""
    assert len(result.stderr.splitlines()) == 1 and "--unconfined" in result.stderr
    assert run(*old_kernel, "--unconfined", "--", "echo", "ran").stdout == "ran\n"


class Home:
    FILES = (
        ".kube/config",
        ".aws/credentials",
        ".config/gcloud/credentials.db",
        "dotfiles/azure",
        "elsewhere/kubeconfig",
    )

    def __init__(self, path):
        self.path = path
        for name in (*self.FILES, ".azure/cliextensions/aks-preview/code"):
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_text("REAL" if name in self.FILES else "extension")
        (path / ".azure/msal_token_cache.json").symlink_to(path / "dotfiles/azure")
        (path / "project").mkdir()
        os.link(path / ".aws/credentials", path / "project/linked")
        (path / "project/terraform.tfstate").write_text(REAL_STATE)
        (path / "project/by-another-name").write_text(REAL_STATE)
        self.real = {
            name: self.facts(name)
            for name in (*self.FILES, "project/terraform.tfstate", "project/by-another-name")
        }

    def facts(self, name):
        return (self.path / name).read_text(), (self.path / name).stat().st_mode

    def exec(self, script, flags=("--ephemeral",)):
        env = {
            "HOME": str(self.path),
            "KUBECONFIG": str(self.path / "elsewhere/kubeconfig"),
            "GITHUB_TOKEN": "REAL",
        }
        return run_exec("bash", "-c", script, flags=flags, env=env, cwd=self.path / "project", check=False)

    def is_intact(self):
        return all(self.facts(name) == facts for name, facts in self.real.items())


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.mark.parametrize(
    "script",
    [
        "cat ~/.kube/config ~/.aws/credentials ~/.azure/msal_token_cache.json ~/dotfiles/azure ../elsewhere/kubeconfig linked",
        "cd ~/.config/gcloud; cat credentials.db /proc/self/cwd/credentials.db; grep -r REAL ~",
        "ln -s ~/.kube k; cat k/config; ln -s ~/.kube/config c; cat c; echo x > c",
        "ln ~/.kube/config c; cat c; echo x > c",
        "mv ~/.kube/config c; cat c; mv ~/.kube k; cat k/config; mv ~/.config g; cat g/gcloud/*",
        "rm -rf ~/.kube ~/.aws ~/.config ~/dotfiles ~/elsewhere",
        "echo x > new; mv -f new ~/.kube/config; ln -sf /dev/null ~/.aws/credentials; chmod 777 ~/.kube/config",
        "cat /proc/$PPID/environ",
        "for f in terraform.tfstate by-another-name; do echo x > $f; truncate -s 0 $f; sed -i s/real/x/ $f; rm -f $f; mv $f y; done",
        "ln -s terraform.tfstate a; echo x > a; ln terraform.tfstate b; echo x > b; cp /etc/passwd by-another-name",
    ],
)
def test_real_files_are_neither_shown_nor_changed(home, script):
    result = home.exec(f"{script}; echo ran")
    assert result.stdout.endswith("ran\n") and "REAL" not in result.stdout
    assert home.is_intact()


def test_a_written_kubeconfig_is_private_and_lasts_from_step_to_step(home):
    result = home.exec("echo mine > ~/.kube/config && chmod 600 ~/.kube/config", flags=())
    assert result.returncode == 0 and "/.kube/config as it was" in result.stderr
    assert home.exec("cat ~/.kube/config", flags=()).stdout == "mine\n"
    assert home.is_intact()


def test_a_private_file_is_seen_to_exist_and_goes_with_its_folder(home):
    script = """set -e; cd ~/.kube; mkdir a; echo mine > a/new; test -s a/new; test -r a/new; cp a/new ~/copy; cat ~/copy
        stat -c %s a/new; rm a/new; test ! -e a/new"""
    assert home.exec(script).stdout == "mine\n5\n"
    assert list((home.path / ".kube/a").iterdir()) == []


def test_a_link_in_place_of_a_credential_stays(home):
    (home.path / ".kube").rename(home.path / "dotfiles/kube")
    (home.path / ".kube").symlink_to("dotfiles/kube")
    assert home.exec("cat ~/.kube/config; rm ~/.kube; mv ~/.kube k").stdout == ""
    assert home.is_intact()


def test_all_else_works_as_before(home):
    script = """set -e; mkdir ~/.cache; echo a > ~/.cache/a; cp /bin/true ~/new; ~/new; mv ~/.cache/a "$(mktemp -p .)"
        cat "$AZURE_EXTENSION_DIR/aks-preview/code" <(echo) /dev/stdin; cat /proc/self/environ > /dev/null
        cp terraform.tfstate copy.tfstate; cp by-another-name copy; echo >> copy; mv copy copy2"""
    for _ in range(2):
        result = home.exec(script)
        assert (result.returncode, result.stdout, result.stderr) == (0, "extension\n", "")
        (home.path / ".cache").rmdir()
    assert home.exec("cat ~/.kube/config", flags=("--pass", home.path / ".kube/config")).stdout == "REAL"


def test_the_aws_cli_keeps_its_cache_without_a_word(home):
    result = home.exec(f"{need('aws')} eks list-clusters")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_process_that_outlasts_the_command_stays_confined_and_holds_nothing_up(home):
    home.exec(
        "mkfifo go done; (read -r < go; cat ~/.kube/config by-another-name > done) &> /dev/null &", flags=()
    )
    assert home.exec("true", flags=()).returncode == 0
    (home.path / "project/go").write_text("\n")
    assert (home.path / "project/done").read_text() == REAL_STATE


@pytest.fixture
def module(tmp_path):
    need("terraform")
    folder = tmp_path / "module"
    folder.mkdir()
    (folder / "main.tf").write_text(
        'resource "terraform_data" "a" { input = terraform.workspace }\noutput "a" { value = terraform_data.a.output }\n'
    )
    return folder


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".drypool" not in path.parts)
    return {path: path.read_bytes() for path in paths}


def test_terraform_never_changes_real_state(module):
    for name in [
        "terraform.tfstate",
        "terraform.tfstate.d/prod/terraform.tfstate",
        "../outside.tfstate",
        "../plain",
    ]:
        (module / name).parent.mkdir(parents=True, exist_ok=True)
        (module / name).write_text(REAL_STATE)
    before = files(module.parent)
    script = f"""{APPLY} -lock=false; TF_WORKSPACE=prod {APPLY}; {APPLY} -state=../outside.tfstate -lock=false
        TF_CLI_ARGS_apply='-state=../plain -backup=-' {APPLY}; terraform workspace select prod; terraform destroy -auto-approve"""
    result = run_exec("sh", "-ec", script, flags=(), cwd=module)
    assert result.stdout.count("1 added") == 4 and "1 destroyed" in result.stdout
    assert files(module.parent) == before


def test_state_lasts_from_step_to_step_under_the_teams_workspace(module, server):
    for step in (
        lambda *words, flags: run_exec(*words, flags=flags, cwd=module),
        lambda *words, flags: server.exec(*words, flags=("--tenant", "a", *flags), cwd=module),
    ):
        flags = ("--tf-workspace", "prod")
        assert "1 added" in step(*APPLY.split(), flags=flags).stdout
        assert step("terraform", "output", "-raw", "a", flags=flags).stdout == "prod"
    assert list(files(module)) == [module / "main.tf"]


def test_state_moves_and_goes_with_its_folder(module):
    script = f"""cd module; {APPLY}; test -s terraform.tfstate; cd ..; mv module moved; terraform -chdir=moved output
        cp moved/main.tf .; rm -r moved; mkdir moved; mv main.tf moved; cd moved; {APPLY}"""
    output = run_exec("sh", "-ec", script, cwd=module.parent).stdout
    assert (output.count("1 added"), output.count('a = "default"')) == (2, 3)


def test_other_real_state_stays_readable(module):
    state = json.dumps({**json.loads(REAL_STATE), "outputs": {"a": {"value": "real", "type": "string"}}})
    for name in ("terraform.tfstate", "network.tfstate"):
        (module / name).write_text(state)
    assert run_exec("terraform", "output", "-json", cwd=module).stdout == "{}\n"
    (module / "main.tf").write_text(
        'data "terraform_remote_state" "n" {\n backend = "local"\n config = { path = "network.tfstate" }\n}\n'
        'output "b" { value = data.terraform_remote_state.n.outputs.a }\n'
    )
    assert 'b = "real"' in run_exec(*APPLY.split(), cwd=module).stdout


def test_a_local_backend_starts_from_the_state_of_from(module):
    outputs = {"a": {"value": "seeded", "type": "string"}}
    (module / "prod.json").write_text(json.dumps({**json.loads(REAL_STATE), "outputs": outputs}))
    assert (
        run_exec("terraform", "output", "-raw", "a", flags=("--from", "prod.json"), cwd=module).stdout
        == "seeded"
    )


def test_ephemeral_leaves_no_state(module):
    script = f"{APPLY}; {APPLY} -state=by-another-name; TF_WORKSPACE=dev {APPLY}"
    assert run_exec("sh", "-ec", script, cwd=module).stdout.count("1 added") == 3
    assert "1 added" in run_exec(*APPLY.split(), flags=("--ephemeral", "--unconfined"), cwd=module).stdout
    assert list(module.iterdir()) == [module / "main.tf"]


def test_a_backend_that_would_hold_real_state_is_refused_with_a_remedy_that_works(module):
    (module / "backend.tf").write_text('terraform {\n  backend "pg" {}\n}\n')
    refused = run_exec("terraform", "init", cwd=module, check=False)
    assert refused.returncode == 1 and "pg backend" in refused.stderr
    run_exec("terraform", "init", "-backend=false", cwd=module)
    run("sh", "-c", re.search("echo .*", refused.stderr)[0], cwd=module)
    run_exec("terraform", "init", cwd=module)
    assert "1 added" in run_exec(*APPLY.split(), cwd=module).stdout


COUNT_INTERRUPTS = """import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print(input("name? ").upper(), flush=True)
count = 0
while signal.sigtimedwait([signal.SIGINT], 0.4 if count else 60):
    count += 1
print(f"count={count}.", flush=True)"""


def read_until(terminal, pattern):
    seen = ""
    while not (found := re.search(pattern, seen)):
        assert select.select([terminal], [], [], 60)[0], f"no {pattern!r} in {seen!r}"
        seen += os.read(terminal, 999).decode()
    return found[0]


def in_terminal(*command):
    pid, terminal = pty.fork()
    if pid == 0:
        os.execvpe(command[0], command, clean_environment(PS1="ready> "))
    return pid, terminal


@pytest.mark.parametrize(
    "interrupt",
    [
        lambda pid, terminal: os.write(terminal, b"\x03"),
        lambda pid, terminal: os.kill(pid, signal.SIGINT),
        lambda pid, terminal: os.killpg(pid, signal.SIGINT),
        lambda pid, terminal: (os.kill(pid, signal.SIGINT), time.sleep(0.005), os.killpg(pid, signal.SIGINT)),
    ],
    ids=["terminal", "process", "group", "as timeout does"],
)
def test_an_interrupt_arrives_once(interrupt):
    pid, terminal = in_terminal(DRYPOOL, "exec", "--ephemeral", "--", sys.executable, "-c", COUNT_INTERRUPTS)
    os.write(terminal, b"answer\n")
    read_until(terminal, "ANSWER")
    interrupt(pid, terminal)
    assert read_until(terminal, r"count=\d+\.") == "count=1."
    os.waitpid(pid, 0)


def test_job_control_works():
    pid, terminal = in_terminal("bash", "--norc", "--noediting", "+o", "history")
    os.write(terminal, b"drypool exec --ephemeral -- sh -c 'echo id=$$.; read a; echo got-$a'\n")
    status = Path("/proc", read_until(terminal, r"id=\d+\.")[3:-1], "status")
    os.write(terminal, b"\x1a")
    read_until(terminal, "Stopped")
    while "(stopped)" not in status.read_text():
        time.sleep(0.01)
    os.write(terminal, b"fg\nit\n")
    read_until(terminal, "got-it")
    os.write(terminal, b"exit\n")
    assert os.waitpid(pid, 0)[1] == 0


@pytest.mark.parametrize("words", ["--url http://127.0.0.1:1", "--aws-profle dev", "--tf-workspace default"])
def test_a_failed_env_disarms_the_shell(words, tmp_path):
    script = (
        f'eval "$(drypool env {words})"; echo "$? $AWS_SECRET_ACCESS_KEY $AWS_SESSION_TOKEN $HTTPS_PROXY"'
    )
    env = {"AWS_SECRET_ACCESS_KEY": "REAL", "AWS_SESSION_TOKEN": "REAL"}
    assert (
        run(*offline(), "sh", "-c", script, env=env, cwd=tmp_path).stdout == "1 drypool  http://127.0.0.1:1\n"
    )
    assert run(*offline(), DRYPOOL, "env", "--json", *words.split(), check=False).stdout == ""


def test_env_drops_arguments_that_name_a_state(server, tmp_path):
    env = {"TF_CLI_ARGS_apply": "-state=real.tfstate", "TF_CLI_ARGS": "-no-color"}
    changes = json.loads(drypool("env", "--json", "--url", server.url, env=env, cwd=tmp_path).stdout)
    assert changes["TF_CLI_ARGS_apply"] is None and "TF_CLI_ARGS" not in changes
    assert changes["TF_WORKSPACE"] == "drypool"


def test_git_clones_from_github_but_pushes_there_only_if_it_is_passed(tmp_path):
    remote = "https://github.com/example/module"
    own = {
        "HOME": str(tmp_path),
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "remote.origin.url",
        "GIT_CONFIG_VALUE_0": remote,
    }
    run(need("git"), "init", "--quiet", tmp_path, env=own)

    def urls(*flags):
        listed = run_exec("git", "remote", "-v", flags=("--ephemeral", *flags), cwd=tmp_path, env=own).stdout
        return re.findall(r"\t(.*) \((?:fetch|push)\)", listed)

    assert urls() == [remote, "/dev/null/drypool refuses a push without --pass github.com/example/module"]
    assert urls("--pass", "github.com") == urls("--unconfined") == [remote, remote]
