import os

import pytest
from azure.core.exceptions import HttpResponseError, ResourceExistsError
from azure.identity import EnvironmentCredential
from azure.mgmt.containerservice import ContainerServiceClient

client = ContainerServiceClient(
    EnvironmentCredential(), os.environ["AZURE_SUBSCRIPTION_ID"], polling_interval=0
)


def create():
    pool = {"properties": {"vmSize": "Standard_NC24ads_A100_v4", "count": 2}}
    return client.agent_pools.begin_create_or_update("platform", "main", "gpu", pool).result()


def state():
    return client.agent_pools.get("platform", "main", "gpu").provisioning_state


def test_throttled(emulator):
    assert create().provisioning_state == "Succeeded"
    assert emulator.requests("pool.create") == [429, 201]


def test_flaky(emulator):
    assert create().provisioning_state == "Succeeded"
    assert emulator.requests("pool.create") == [500, "lost"]
    assert 503 in emulator.requests("operation.get")


def test_aks_cluster_busy():
    for _ in range(2):
        with pytest.raises(ResourceExistsError, match="in progress update managed cluster operation"):
            create()
    assert create().provisioning_state == "Succeeded"


def test_aks_etag_race():
    with pytest.raises(ResourceExistsError, match="EtagMismatch"):
        create()
    assert create().provisioning_state == "Succeeded"


def test_aks_nodes_not_ready():
    with pytest.raises(HttpResponseError, match="Not all nodes reached Ready state. Expected: 2, Actual: 0"):
        create()
    assert state() == "Failed"


def test_aks_unknown_status():
    statuses = []
    pool = {"name": "system", "mode": "System", "count": 1, "vmSize": "Standard_D4s_v3"}
    cluster = {
        "location": "eastus",
        "identity": {"type": "SystemAssigned"},
        "properties": {"dnsPrefix": "new", "agentPoolProfiles": [pool]},
    }

    def note(response):
        if "/operations/" in response.http_request.url:
            statuses.append(response.http_response.json()["status"])

    made = client.managed_clusters.begin_create_or_update(
        "platform", "new", cluster, raw_response_hook=note
    ).result()
    assert statuses == ["ProvisioningControlPlane", "ProvisioningControlPlane", "Succeeded"]
    assert made.provisioning_state == "Succeeded"
