import pytest
from google.api_core import exceptions
from google.api_core.retry import Retry
from google.cloud import container_v1

LOCATION = "projects/demo/locations/us-central1-a"
CLUSTER = f"{LOCATION}/clusters/main"

client = container_v1.ClusterManagerClient(transport="rest")


def start(nodes=2, config=None, **options):
    pool = {"name": "gpu", "initial_node_count": nodes, "config": config or {"machine_type": "a2-highgpu-1g"}}
    return client.create_node_pool(parent=CLUSTER, node_pool=pool, **options)


def finish(operation, **options):
    operation = client.get_operation(name=f"{LOCATION}/operations/{operation.name}", **options)
    assert operation.status.name == "DONE"
    return operation


def status():
    return client.get_node_pool(name=f"{CLUSTER}/nodePools/gpu").status.name


def test_throttled(emulator):
    # This SDK retries a 429 only when it is told to.
    retry = Retry(initial=0.01)
    assert not finish(start(retry=retry), retry=retry).error.message
    assert emulator.requests("pool.create") == [429, 200]


def test_flaky(emulator):
    assert not finish(start()).error.message
    assert emulator.requests("operation.get") == [503, 200]


def test_gke_incompatible_operation():
    for _ in range(2):
        with pytest.raises(
            exceptions.BadRequest, match="Cluster is running incompatible operation operation-"
        ):
            start()
    assert not finish(start()).error.message


def test_gke_partial_stockout(emulator):
    message = finish(start(nodes=5)).error.message
    assert "Expected 5, running 2, transitioning 3. Current errors: [GCE_STOCKOUT]" in message
    assert "ERROR" in status()
    assert emulator.pool("gpu")["nodes"] == 2


def test_gke_preemptible_quota():
    v100 = {"accelerator_type": "nvidia-tesla-v100", "accelerator_count": 1}
    config = {"machine_type": "n1-standard-4", "preemptible": True, "accelerators": [v100]}
    with pytest.raises(exceptions.Forbidden, match="request requires '2.0' and is short '1.0'"):
        start(config=config)
    assert not finish(start(nodes=1, config=config)).error.message


def test_gke_poll_not_found():
    with pytest.raises(exceptions.NotFound):
        finish(start())
    with pytest.raises(exceptions.Conflict, match="Already exists"):
        start()


def test_gke_pool_deleted():
    finish(start())
    assert status() == "RUNNING"
    with pytest.raises(exceptions.NotFound, match='node pool "gpu" not found'):
        status()
