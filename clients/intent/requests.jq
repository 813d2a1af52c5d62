# Turns the grader's intent into the bodies of the cloud's API. The SDK and CLI adapters share it, so that each
# holds only its own tool's calls. It compares nothing: an update sends all that the API can change.

def without_nulls: del(.. | nulls);
def taints($effects): if . then map(.effect = $effects[.effect]) else null end;

def aks: .native as $native | (.previous != null) as $exists | .pool | {
  properties: {
    mode: "User", vmSize: .machine, availabilityZones: .zones, orchestratorVersion: .version,
    count: (if $exists and .autoscaling then null else .count end),
    enableAutoScaling: (.autoscaling != null), minCount: .autoscaling.min, maxCount: .autoscaling.max,
    osDiskSizeGB: .disk_gb, osSKU: $native.image, gpuInstanceProfile: $native.mig,
    gpuProfile: (if $native.driver then {driver: $native.driver} else null end),
    scaleSetPriority: $native.capacity, capacityReservationGroupID: $native.reservation,
    nodeLabels: .labels, nodeTaints: (.taints | if . then map("\(.key)=\(.value):\(.effect)") else null end)
  }
} | {create: ., update: .};

def eks: .native as $native | .pool as $pool | (.previous // {}) as $previous
  | {clusterName: .cluster.name, nodegroupName: .pool.name} as $names
  | ($pool | {minSize: (.autoscaling.min // .count), maxSize: (.autoscaling.max // .count)}) as $bounds
  | def filled: with_entries(select(.value | length > 0)) | if length > 0 then . else null end;
  {
    create: ($names + {
      nodeRole: .cluster.node_role, subnets: $native.subnets, instanceTypes: [$pool.machine], version: $pool.version,
      amiType: $native.image, capacityType: $native.capacity, diskSize: $pool.disk_gb,
      scalingConfig: ($bounds + {desiredSize: $pool.count}),
      labels: $pool.labels, taints: ($pool.taints | taints($native.taint_effects))
    }),
    # EKS has no way to say "these and no others", so what was there before must be named.
    update: ($names + {
      scalingConfig: ($bounds + {desiredSize: (if $pool.autoscaling then null else $pool.count end)}),
      labels: ({
        addOrUpdateLabels: $pool.labels, removeLabels: (($previous.labels // {} | keys) - ($pool.labels // {} | keys))
      } | filled),
      taints: ({
        addOrUpdateTaints: ($pool.taints | taints($native.taint_effects)),
        removeTaints: (($previous.taints // []) - ($pool.taints // []) | taints($native.taint_effects))
      } | filled)
    })
  };

def gke: .native as $native | .pool
  | (.taints | taints($native.taint_effects)) as $taints
  | (.gpu | if . then [{
      acceleratorType: .type, acceleratorCount: (.count | tostring), gpuPartitionSize: $native.mig,
      gpuDriverInstallationConfig: (if $native.driver then {gpuDriverVersion: $native.driver} else null end),
      gpuSharingConfig: (.sharing | if . then {gpuSharingStrategy: $native.sharing, maxSharedClientsPerGpu: (.clients | tostring)} else null end)
    }] else null end) as $accelerators
  | {
    create: {nodePool: {
      name, version, locations: .zones, initialNodeCount: .count,
      autoscaling: (.autoscaling | if . then {enabled: true, minNodeCount: .min, maxNodeCount: .max} else null end),
      placementPolicy: (.topology | if . then {type: (.placement | if . then ascii_upcase else null end), tpuTopology: .tpu, policyName: .policy} else null end),
      config: {
        machineType: .machine, diskSizeGb: .disk_gb, imageType: $native.image, accelerators: $accelerators,
        spot: (.capacity.type == "spot"), labels, taints: $taints,
        reservationAffinity: ($native.reservation | if . then {consumeReservationType: .type, key, values} else null end)
      }
    }},
    update: {labels: {labels}, taints: {taints: $taints}, accelerators: $accelerators}
  };

{
  cloud, cluster, name: .pool.name, exists: (.previous != null),
  parent: (.cluster | if .project then "projects/\(.project)/locations/\(.location)/clusters/\(.name)" else null end)
} + (if .cloud == "aks" then aks elif .cloud == "eks" then eks else gke end) | without_nulls
