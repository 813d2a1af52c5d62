import boto3
import pytest
from botocore.exceptions import WaiterError

client = boto3.client("eks")


def create(name="gpu", nodes=2, **more):
    client.create_nodegroup(
        clusterName="main",
        nodegroupName=name,
        nodeRole="arn:aws:iam::123456789012:role/nodes",
        subnets=["subnet-0a1a1a1a1a1a1a1a1"],
        amiType="AL2023_x86_64_NVIDIA",
        instanceTypes=["g5.xlarge"],
        scalingConfig={"minSize": 1, "desiredSize": nodes, "maxSize": 5},
        **more,
    )
    client.get_waiter("nodegroup_active").wait(
        clusterName="main", nodegroupName=name, WaiterConfig={"Delay": 0}
    )


def group():
    return client.describe_nodegroup(clusterName="main", nodegroupName="gpu")["nodegroup"]


def failure(**more):
    with pytest.raises(WaiterError, match="CREATE_FAILED"):
        create(**more)
    issue = group()["health"]["issues"][0]
    return f"{issue['code']}: {issue['message']}"


def test_throttled(emulator):
    create()
    assert emulator.requests("pool.create") == [429, 200]


def test_flaky(emulator):
    create()
    assert emulator.requests("pool.create") == [500, "lost", 200]
    assert emulator.requests("pool.get") == [503, 200]
    assert client.list_nodegroups(clusterName="main")["nodegroups"] == ["gpu"]


def test_eks_no_spot_capacity():
    assert "There is no Spot capacity available that matches your request." in failure(capacityType="SPOT")
    create("on-demand")


def test_eks_vcpu_limit():
    assert (
        "VcpuLimitExceeded - You have requested more vCPU capacity than your current vCPU limit of 0"
        in failure()
    )


def test_eks_nodes_fail_to_join():
    assert failure() == "NodeCreationFailure: Instances failed to join the kubernetes cluster"


def test_eks_scale_out_degraded(emulator):
    create(nodes=1)
    client.update_nodegroup_config(clusterName="main", nodegroupName="gpu", scalingConfig={"desiredSize": 3})
    assert group()["status"] == "DEGRADED"
    emulator.lift()
    assert group()["status"] == "ACTIVE"
    assert emulator.pool("gpu")["nodes"] == 3


def test_eks_paged_groups():
    for name in "abcde":
        create(name)
    assert len(client.list_nodegroups(clusterName="main")["nodegroups"]) == 2
    pages = client.get_paginator("list_nodegroups").paginate(clusterName="main")
    assert sorted(pages.search("nodegroups")) == list("abcde")


def test_eks_autoscaler_scales_down():
    create(nodes=3)
    assert group()["scalingConfig"]["desiredSize"] == 1
