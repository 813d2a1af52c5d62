"""EKS through Terraform, the aws CLI, the SDK for Node, and the cluster autoscaler's calls through boto3."""

import json
import shutil

import boto3
import pytest
from support import EXAMPLES, ROOT, need, run_exec

CLI_SCRIPT = ROOT / "clients" / "cli" / "examples" / "eks.sh"
PROXY_ALONE = ("env", "-u", "AWS_ENDPOINT_URL")
WAYS = [pytest.param((), id="endpoint"), pytest.param(PROXY_ALONE, id="proxy", marks=pytest.mark.slow)]


@pytest.mark.parametrize("way", WAYS)
def test_terraform_lifecycle(way):
    need("terraform")
    assert "PASS" in run_exec(*way, EXAMPLES / "lifecycle", "eks").stdout


@pytest.mark.slow
def test_terraform_destroys_everything(tmp_path):
    need("terraform")
    shutil.copy(EXAMPLES / "eks-gpu" / "main.tf", tmp_path)
    script = "terraform init && terraform apply -auto-approve && terraform destroy -auto-approve -no-color"
    result = run_exec(
        "sh", "-c", script, flags=("--ephemeral", "--fail-on-leak", "--fail-on-warning"), cwd=tmp_path
    )
    assert "Destroy complete! Resources: 16 destroyed." in result.stdout


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_cli(way):
    need("aws")
    assert run_exec(*way, CLI_SCRIPT).stdout.endswith("ok\n")


def test_the_calls_of_pulumi_eks():
    folder = ROOT / "clients" / "tests" / "pulumi-calls"
    result = run_exec(need("node"), "--test", "--test-reporter=tap", "calls.test.js", cwd=folder)
    assert "# pass 18\n" in result.stdout
    assert "eks.gpu.wrong-vendor" in result.stderr


class Autoscaler:
    """An empty GPU group, and the calls that the cluster autoscaler's AWS provider makes for it."""

    def __init__(self, server):
        session = boto3.Session("test", "test", region_name="us-west-2")
        self.server = server
        self.asg, self.ec2, self.eks, self.iam = (
            session.client(name, endpoint_url=server.url) for name in ("autoscaling", "ec2", "eks", "iam")
        )
        subnets = [subnet["SubnetId"] for subnet in self.ec2.describe_subnets()["Subnets"][:2]]
        self.eks.create_cluster(name="c", roleArn=self.role("eks"), resourcesVpcConfig={"subnetIds": subnets})
        self.eks.create_nodegroup(
            clusterName="c",
            nodegroupName="gpu",
            nodeRole=self.role("ec2"),
            subnets=subnets,
            amiType="AL2023_x86_64_NVIDIA",
            instanceTypes=["g5.12xlarge"],
            scalingConfig={"minSize": 0, "desiredSize": 0, "maxSize": 5},
            labels={"k8s.amazonaws.com/accelerator": "nvidia-a10g"},
        )

    def role(self, service):
        trust = {
            "Effect": "Allow",
            "Action": "sts:AssumeRole",
            "Principal": {"Service": f"{service}.amazonaws.com"},
        }
        policy = json.dumps({"Version": "2012-10-17", "Statement": [trust]})
        return self.iam.create_role(RoleName=service, AssumeRolePolicyDocument=policy)["Role"]["Arn"]

    def discover(self, cluster="c"):
        keys = ("k8s.io/cluster-autoscaler/enabled", f"k8s.io/cluster-autoscaler/{cluster}")
        filters = [{"Name": "tag-key", "Values": [key]} for key in keys]
        return self.asg.describe_auto_scaling_groups(Filters=filters, MaxRecords=100)["AutoScalingGroups"]

    def group(self):
        (group,) = self.discover()
        return group

    def node_group(self):
        tags = {tag["Key"]: tag["Value"] for tag in self.group()["Tags"]}
        names = {"clusterName": tags["eks:cluster-name"], "nodegroupName": tags["eks:nodegroup-name"]}
        return self.eks.describe_nodegroup(**names)["nodegroup"]

    def resize(self, size):
        name = self.group()["AutoScalingGroupName"]
        self.asg.set_desired_capacity(AutoScalingGroupName=name, DesiredCapacity=size, HonorCooldown=False)

    def terminate(self, provider_id):
        instance = provider_id.rsplit("/", 1)[1]
        self.asg.terminate_instance_in_auto_scaling_group(
            InstanceId=instance, ShouldDecrementDesiredCapacity=True
        )

    def instances(self):
        return [
            f"aws:///{item['AvailabilityZone']}/{item['InstanceId']}" for item in self.group()["Instances"]
        ]

    def nodes(self):
        return {node["spec"]["providerID"] for node in self.server.control("GET", "nodes?cluster=c")["items"]}


@pytest.fixture
def autoscaler(server):
    return Autoscaler(server)


def test_the_autoscaler_can_build_a_template_for_an_empty_group(autoscaler):
    group = autoscaler.group()
    assert (group["MinSize"], group["DesiredCapacity"], group["MaxSize"], group["Instances"]) == (0, 0, 5, [])
    assert autoscaler.discover("another") == []
    machine = group["MixedInstancesPolicy"]["LaunchTemplate"]["Overrides"][0]["InstanceType"]
    (facts,) = autoscaler.ec2.describe_instance_types(InstanceTypes=[machine])["InstanceTypes"]
    assert (facts["VCpuInfo"]["DefaultVCpus"], facts["GpuInfo"]["Gpus"][0]["Count"]) == (48, 4)
    assert autoscaler.node_group()["labels"] == {"k8s.amazonaws.com/accelerator": "nvidia-a10g"}


def test_the_autoscaler_scales_from_zero_and_back(autoscaler):
    autoscaler.resize(3)
    first, *others = autoscaler.instances()
    assert autoscaler.nodes() == {first, *others}
    assert autoscaler.node_group()["scalingConfig"]["desiredSize"] == 3

    autoscaler.terminate(first)
    assert autoscaler.nodes() == set(others)
    for instance in others:
        autoscaler.terminate(instance)
    assert (autoscaler.nodes(), autoscaler.node_group()["scalingConfig"]["desiredSize"]) == (set(), 0)


def test_the_autoscaler_sees_a_stockout_and_backs_off(autoscaler):
    autoscaler.server.control("POST", "scenarios", {"stock": [{"machine": "g5.12xlarge", "nodes": 1}]})
    autoscaler.resize(3)
    group = autoscaler.group()
    assert (group["DesiredCapacity"], len(group["Instances"])) == (3, 2)
    newest = autoscaler.asg.describe_scaling_activities(AutoScalingGroupName=group["AutoScalingGroupName"])[
        "Activities"
    ][0]
    assert newest["StatusCode"] == "Failed"
    assert "InsufficientInstanceCapacity" in newest["StatusMessage"]
    assert autoscaler.node_group()["status"] == "DEGRADED"

    autoscaler.resize(2)
    assert (autoscaler.node_group()["status"], len(autoscaler.nodes())) == ("ACTIVE", 2)
