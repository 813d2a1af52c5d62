"""GKE with Terraform and gcloud, and under options that cases cannot set."""

import shutil

import pytest
from support import EXAMPLES, ROOT, need, run_exec

CLUSTERS = "https://container.googleapis.com/v1/projects/demo/zones/us-west1-a/clusters"


def test_terraform_takes_gpu_and_tpu_pools_through_their_life():
    need("terraform")
    assert "PASS" in run_exec(EXAMPLES / "lifecycle", "gke").stdout


@pytest.mark.slow
def test_terraform_changes_the_usual_arguments_in_place(tmp_path):
    need("terraform")
    shutil.copy(EXAMPLES / "gke-settings" / "main.tf", tmp_path)
    script = """
        terraform init
        for second in false true; do
            terraform apply -auto-approve -var second=$second
            terraform plan -detailed-exitcode -var second=$second
        done
        terraform destroy -auto-approve -var second=true
    """
    flags = ("--ephemeral", "--fail-on-warning")
    result = run_exec("sh", "-ec", script, flags=flags, cwd=tmp_path, env={"TF_CLI_ARGS": "-no-color"})
    assert "0 added, 2 changed, 0 destroyed" in result.stdout


def test_gcloud_makes_mig_pools_slices_and_a_super_slicing_cube():
    need("gcloud")
    result = run_exec(
        ROOT / "clients" / "cli" / "examples" / "gke.sh", flags=("--ephemeral", "--fail-on-warning")
    )
    assert result.stdout.endswith("ok\n")


@pytest.mark.parametrize(
    ("flags", "rule"),
    [
        ((), "gke.gpu.not-in-zone"),
        (("--as-of", "2018-01-01"), None),
        (("--as-of", "2024-05-01"), "gke.gpu.not-in-zone"),
    ],
)
def test_a_k80_is_offered_until_it_retires(serve, flags, rule):
    k80 = {"acceleratorType": "nvidia-tesla-k80", "acceleratorCount": 1}
    cluster = {
        "name": "c",
        "initialNodeCount": 1,
        "nodeConfig": {"machineType": "n1-standard-1", "accelerators": [k80]},
    }
    answer = serve(*flags).request("POST", CLUSTERS, {"cluster": cluster})
    assert (answer.status, answer.headers["X-Drypool-Rule"]) == (400 if rule else 200, rule)
