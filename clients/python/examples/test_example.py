import boto3


def test_boto3_retries_when_it_is_throttled(drypool):
    drypool.add_fault(operation="ListClusters", effect="throttle", times=1)

    assert boto3.Session().client("eks").list_clusters()["clusters"] == []
    assert [entry["status"] for entry in drypool.journal()] == [429, 200]
