"""Pools on all three clouds, made by plain requests, for the tests of whatever shows or saves a whole state."""

import json
import re
from urllib.parse import urlencode

SUBSCRIPTION = "00000000-0000-4000-8000-000000000001"
ACCOUNT = "123456789012"
GROUP = f"https://management.azure.com/subscriptions/{SUBSCRIPTION}/resourceGroups/ml"
AKS = f"{GROUP}/providers/Microsoft.ContainerService/managedClusters/serving"
AKS_VERSION = "?api-version=2025-10-01"
EKS = "https://eks.us-west-2.amazonaws.com/clusters"
GKE = "https://container.googleapis.com/v1/projects/demo/locations/us-central1-a/clusters"

NAMES = {"system", "a100", "p5", "inferentia", "default-pool", "shared-l4", "tpu-v5p", "h100"}


def signed(service, region="us-west-2"):
    scope = f"{ACCOUNT}/20260101/{region}/{service}/aws4_request"
    return {"Authorization": f"AWS4-HMAC-SHA256 Credential={scope}, SignedHeaders=host, Signature={'0' * 64}"}


def send(server, method, url, body=None, headers=None):
    answer = server.request(method, url, body, headers)
    assert answer.status < 300, answer.text
    return answer


def aws_query(server, service, element, **form):
    """Sends to the server's own address, as clients do under AWS_ENDPOINT_URL."""
    region, version = ("us-east-1", "2010-05-08") if service == "iam" else ("us-west-2", "2016-11-15")
    headers = {**signed(service, region), "Content-Type": "application/x-www-form-urlencoded"}
    answer = send(server, "POST", "/", urlencode({"Version": version, **form}), headers)
    return re.search(f"<{element}>(.*?)<", answer.text)[1] if element else None


def aws_role(server, name, principal, *policies):
    statement = {
        "Effect": "Allow",
        "Action": "sts:AssumeRole",
        "Principal": {"Service": f"{principal}.amazonaws.com"},
    }
    trust = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
    arn = aws_query(server, "iam", "Arn", Action="CreateRole", RoleName=name, AssumeRolePolicyDocument=trust)
    for policy in policies:
        policy_arn = f"arn:aws:iam::aws:policy/{policy}"
        aws_query(server, "iam", None, Action="AttachRolePolicy", RoleName=name, PolicyArn=policy_arn)
    return arn


def make_aks(server):
    system = {"name": "system", "mode": "System", "count": 2, "vmSize": "Standard_D4ds_v5"}
    cluster = {
        "location": "eastus",
        "identity": {"type": "SystemAssigned"},
        "properties": {"dnsPrefix": "serving", "agentPoolProfiles": [system]},
    }
    pool = {
        "count": 2,
        "vmSize": "Standard_ND96asr_v4",
        "gpuInstanceProfile": "MIG1g",
        "nodeLabels": {"team": "ml"},
    }
    send(server, "PUT", f"{GROUP}?api-version=2023-07-01", {"location": "eastus"})
    send(server, "PUT", AKS + AKS_VERSION, cluster)
    send(server, "PUT", f"{AKS}/agentPools/a100{AKS_VERSION}", {"properties": pool})


def make_eks(server):
    vpc = aws_query(server, "ec2", "vpcId", Action="CreateVpc", CidrBlock="10.0.0.0/16")
    subnets = [
        aws_query(
            server,
            "ec2",
            "subnetId",
            Action="CreateSubnet",
            VpcId=vpc,
            CidrBlock=block,
            AvailabilityZone=zone,
        )
        for block, zone in [("10.0.0.0/20", "us-west-2a"), ("10.0.16.0/20", "us-west-2c")]
    ]
    cluster_role = aws_role(server, "cluster", "eks", "AmazonEKSClusterPolicy")
    node_policies = "AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryReadOnly"
    node_role = aws_role(server, "node", "ec2", *node_policies)
    cluster = {"name": "training", "roleArn": cluster_role, "resourcesVpcConfig": {"subnetIds": subnets}}
    send(server, "POST", EKS, cluster, signed("eks"))
    for name, machine, image in [("p5", "p5.48xlarge", "NVIDIA"), ("inferentia", "inf2.24xlarge", "NEURON")]:
        group = {
            "nodegroupName": name,
            "nodeRole": node_role,
            "subnets": subnets[:1],
            "instanceTypes": [machine],
            "amiType": f"AL2023_x86_64_{image}",
            "scalingConfig": {"minSize": 0, "desiredSize": 2, "maxSize": 4},
        }
        send(server, "POST", f"{EKS}/training/node-groups", group, signed("eks"))


def gke_pool(name, machine, count=1, gpu=None, **more):
    config = {"machineType": machine, **({"accelerators": [gpu]} if gpu else {})}
    return {"nodePool": {"name": name, "initialNodeCount": count, "config": config, **more}}


def make_gke(server):
    driver = {"gpuDriverInstallationConfig": {"gpuDriverVersion": "DEFAULT"}}
    h100 = {
        "acceleratorType": "nvidia-h100-80gb",
        "acceleratorCount": 8,
        "gpuPartitionSize": "3g.40gb",
        **driver,
    }
    sharing = {"gpuSharingStrategy": "TIME_SHARING", "maxSharedClientsPerGpu": 4}
    l4 = {"acceleratorType": "nvidia-l4", "acceleratorCount": 2, "gpuSharingConfig": sharing, **driver}
    send(server, "POST", GKE, {"cluster": {"name": "research", "initialNodeCount": 1}})
    for pool in [
        gke_pool("h100", "a3-highgpu-8g", 1, h100),
        gke_pool(
            "tpu-v5p", "ct5p-hightpu-4t", 8, placementPolicy={"type": "COMPACT", "tpuTopology": "2x4x4"}
        ),
        gke_pool("shared-l4", "g2-standard-24", 3, l4),
    ]:
        send(server, "POST", f"{GKE}/research/nodePools", pool)


def make_fleet(server):
    make_aks(server)
    make_eks(server)
    make_gke(server)
