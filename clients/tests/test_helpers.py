"""Each helper library, installed from its folder with the language's own tool, runs its example."""

import shutil
import sys

import pytest
from support import ROOT, need, offline, run

CLIENTS = ROOT / "clients"
LEFTOVERS = shutil.ignore_patterns("build", "*.egg-info", "__pycache__")


def install_with_pip(project):
    # pip builds in the source folder, so it gets a copy.
    source = shutil.copytree(CLIENTS / "python", project / "source", ignore=LEFTOVERS)
    options = ("--no-index", "--no-deps", "--no-build-isolation", "--target", project / "site")
    run(sys.executable, "-m", "pip", "install", *options, source)
    shutil.copy(source / "examples/test_example.py", project)
    return ["env", f"PYTHONPATH={project / 'site'}", sys.executable, "-m", "pytest", "test_example.py"]


def install_with_npm(project):
    (project / "package.json").write_text('{"type": "module"}')
    run(need("npm"), "install", "--offline", "--no-audit", "--install-links", CLIENTS / "node", cwd=project)
    (project / "node_modules/@aws-sdk").symlink_to(CLIENTS / "node/node_modules/@aws-sdk")
    shutil.copy(CLIENTS / "node/examples/example.test.js", project)
    return ["node", "--test", "example.test.js"]


def install_with_go(project):
    run(need("go"), "mod", "init", "example", cwd=project)
    run("go", "mod", "edit", "-require=drypool@v0.0.0", f"-replace=drypool={CLIENTS / 'go'}", cwd=project)
    shutil.copy(CLIENTS / "go/example_test.go", project)
    run("go", "test", "-c", "-vet=off", "-o", "example", cwd=project)
    return ["./example"]


@pytest.mark.parametrize("install", [install_with_pip, install_with_npm, install_with_go])
def test_the_example_passes_with_its_own_server_and_with_a_running_one(install, serve, tmp_path):
    example = install(tmp_path)
    run(*offline(), *example, cwd=tmp_path)

    # Twice, because the second run must not see the journal or the fault of the first.
    server = serve()
    for _ in range(2):
        run(*example, cwd=tmp_path, env={"DRYPOOL_URL": server.url})
        assert server.control("GET", "faults")["faults"] == []
    assert [entry["status"] for entry in server.control("GET", "journal")["entries"]].count(429) == 2

    failed = run(*offline(), *example, cwd=tmp_path, env={"DRYPOOL_BINARY": "false"}, check=False)
    assert failed.returncode != 0
    assert "did not start" in failed.stdout
