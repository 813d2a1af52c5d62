use: [no-gpu-quota]
faults:
  - {cloud: gke, operation: "pool.*|cluster.get", nth: 2, times: 3, effect: error, status: 503, message: "{resource}"}
  - {effect: latency, delay: 250ms, probability: 0.5, tenant: 123456789012}
stock: [{machine: p7.*, zone: 1, nodes: 0}]
reservations: [{id: r, nodes: 2}]
machines: [{cloud: eks, name: p7.large, like: p5.48xlarge, accelerator: {count: 2}}]
nodes: [{pool: gpu, ready_after: 90s}]
