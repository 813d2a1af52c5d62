about: What the pools-only examples take for granted, a cluster named "main" on each cloud.
existing:
  - {cloud: aks, kind: cluster, name: main, resource_group: platform, region: eastus}

  - {cloud: eks, kind: subnet, id: subnet-0a1a1a1a1a1a1a1a1, network: vpc-0123456789abcdef0, zone: us-west-2a, cidr: 10.0.0.0/20}
  - {cloud: eks, kind: subnet, id: subnet-0b2b2b2b2b2b2b2b2, network: vpc-0123456789abcdef0, zone: us-west-2b, cidr: 10.0.16.0/20}
  - {cloud: eks, kind: role, name: nodes}
  - {cloud: eks, kind: cluster, name: main, subnets: [subnet-0a1a1a1a1a1a1a1a1, subnet-0b2b2b2b2b2b2b2b2]}

  - {cloud: gke, kind: cluster, name: main, zone: us-central1-a}
