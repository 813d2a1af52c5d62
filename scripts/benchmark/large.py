"""Requests with many keys, labels or filters. Whether they are accepted does not matter, only what they cost."""

from collections.abc import Callable

from .clouds import Aks, Cloud, Eks, Gke
from .servers import Request


def keys(count: int) -> dict[str, str]:
    return {f"k{index}": "v" for index in range(count)}


def pool_with(path: str, value: Callable[[int], object]) -> Callable[[Cloud, int], Request]:
    def make(cloud: Cloud, count: int) -> Request:
        request = cloud.create_pool("c0", f"n{count}")
        *parents, name = path.split(".")
        place = request.json
        for parent in parents:
            place = place[parent]
        place.update(value(count) if name == "*" else {name: value(count)})
        return request

    return make


def ec2_filters(_cloud: Cloud, count: int) -> Request:
    form = {"Action": "DescribeSubnets", "Version": "2016-11-15"}
    for index in range(1, count // 2):
        form |= {f"Filter.{index}.Name": f"tag:k{index}", f"Filter.{index}.Value.1": "v"}
    return Request("POST", "https://ec2.us-west-2.amazonaws.com/", form=form)


def taints(count: int) -> list[dict[str, str]]:
    return [{"key": key, "effect": "NO_SCHEDULE"} for key in keys(count)]


LARGE: dict[str, tuple[type[Cloud], Callable[[Cloud, int], Request]]] = {
    "AKS labels": (Aks, pool_with("properties.nodeLabels", keys)),
    "AKS taints": (
        Aks,
        pool_with("properties.nodeTaints", lambda count: [f"{key}=v:NoSchedule" for key in keys(count)]),
    ),
    "AKS unknown fields": (Aks, pool_with("properties.*", keys)),
    "EKS labels": (Eks, pool_with("labels", keys)),
    "EKS unknown fields": (Eks, pool_with("*", keys)),
    "EC2 filters": (Eks, ec2_filters),
    "GKE labels": (Gke, pool_with("nodePool.config.labels", keys)),
    "GKE taints": (Gke, pool_with("nodePool.config.taints", taints)),
    "GKE unknown fields": (Gke, pool_with("nodePool.config.*", keys)),
}
