# An AKS cluster as a team would run it: its own network and identity, logs, a registry, and GPU pools
# that are reserved, split by MIG, or Spot. Run it under `drypool exec`.

terraform {
  required_providers {
    azurerm    = { source = "hashicorp/azurerm", version = "~> 4.74" }
    helm       = { source = "hashicorp/helm" }
    kubernetes = { source = "hashicorp/kubernetes" }
    tls        = { source = "hashicorp/tls" }
  }
}

provider "azurerm" {
  features {}
}

data "azurerm_client_config" "current" {}

resource "azurerm_resource_group" "this" {
  name     = "production"
  location = "East US"
}

locals {
  group    = azurerm_resource_group.this.name
  location = azurerm_resource_group.this.location
}

# Network

resource "azurerm_virtual_network" "this" {
  name                = "production"
  resource_group_name = local.group
  location            = local.location
  address_space       = ["10.10.0.0/16"]
}

resource "azurerm_subnet" "nodes" {
  name                 = "nodes"
  resource_group_name  = local.group
  virtual_network_name = azurerm_virtual_network.this.name
  address_prefixes     = ["10.10.0.0/20"]
}

resource "azurerm_public_ip" "egress" {
  name                = "egress"
  resource_group_name = local.group
  location            = local.location
  allocation_method   = "Static"
}

resource "azurerm_nat_gateway" "egress" {
  name                = "egress"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_nat_gateway_public_ip_association" "egress" {
  nat_gateway_id       = azurerm_nat_gateway.egress.id
  public_ip_address_id = azurerm_public_ip.egress.id
}

resource "azurerm_subnet_nat_gateway_association" "nodes" {
  subnet_id      = azurerm_subnet.nodes.id
  nat_gateway_id = azurerm_nat_gateway.egress.id
}

# Identity and access

resource "azurerm_user_assigned_identity" "cluster" {
  name                = "cluster"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_role_assignment" "network" {
  scope                = azurerm_subnet.nodes.id
  role_definition_name = "Network Contributor"
  principal_id         = azurerm_user_assigned_identity.cluster.principal_id
}

resource "azurerm_role_definition" "pool_reader" {
  name  = "pool-reader"
  scope = azurerm_resource_group.this.id

  permissions {
    actions = ["Microsoft.ContainerService/managedClusters/agentPools/read"]
  }
}

resource "azurerm_role_assignment" "pool_reader" {
  scope              = azurerm_resource_group.this.id
  role_definition_id = azurerm_role_definition.pool_reader.role_definition_resource_id
  principal_id       = data.azurerm_client_config.current.object_id
}

resource "azurerm_container_registry" "this" {
  name                = "productionimages"
  resource_group_name = local.group
  location            = local.location
  sku                 = "Standard"
}

resource "azurerm_role_assignment" "pull" {
  scope                = azurerm_container_registry.this.id
  role_definition_name = "AcrPull"
  principal_id         = azurerm_kubernetes_cluster.this.kubelet_identity[0].object_id
}

resource "tls_private_key" "ssh" {
  algorithm = "RSA"
}

resource "azurerm_ssh_public_key" "nodes" {
  name                = "nodes"
  resource_group_name = local.group
  location            = local.location
  public_key          = tls_private_key.ssh.public_key_openssh
}

# Logs

resource "azurerm_log_analytics_workspace" "this" {
  name                = "production"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_log_analytics_solution" "containers" {
  solution_name         = "ContainerInsights"
  resource_group_name   = local.group
  location              = local.location
  workspace_resource_id = azurerm_log_analytics_workspace.this.id
  workspace_name        = azurerm_log_analytics_workspace.this.name

  plan {
    publisher = "Microsoft"
    product   = "OMSGallery/ContainerInsights"
  }
}

resource "azurerm_monitor_data_collection_rule" "containers" {
  name                = "containers"
  resource_group_name = local.group
  location            = local.location

  destinations {
    log_analytics {
      name                  = "workspace"
      workspace_resource_id = azurerm_log_analytics_workspace.this.id
    }
  }

  data_flow {
    streams      = ["Microsoft-ContainerLogV2"]
    destinations = ["workspace"]
  }
}

resource "azurerm_monitor_data_collection_rule_association" "containers" {
  name                    = "containers"
  target_resource_id      = azurerm_kubernetes_cluster.this.id
  data_collection_rule_id = azurerm_monitor_data_collection_rule.containers.id
}

# Cluster

resource "azurerm_kubernetes_cluster" "this" {
  name                      = "production"
  resource_group_name       = local.group
  location                  = local.location
  dns_prefix                = "production"
  sku_tier                  = "Standard"
  automatic_upgrade_channel = "patch"
  oidc_issuer_enabled       = true
  workload_identity_enabled = true

  default_node_pool {
    name                         = "system"
    vm_size                      = "Standard_D4s_v3"
    zones                        = ["1", "2", "3"]
    auto_scaling_enabled         = true
    min_count                    = 3
    max_count                    = 6
    only_critical_addons_enabled = true
    vnet_subnet_id               = azurerm_subnet.nodes.id

    upgrade_settings {
      max_surge = "10%"
    }
  }

  identity {
    type         = "UserAssigned"
    identity_ids = [azurerm_user_assigned_identity.cluster.id]
  }

  linux_profile {
    admin_username = "ops"

    ssh_key {
      key_data = azurerm_ssh_public_key.nodes.public_key
    }
  }

  network_profile {
    network_plugin      = "azure"
    network_plugin_mode = "overlay"
    outbound_type       = "userAssignedNATGateway"
  }

  oms_agent {
    log_analytics_workspace_id      = azurerm_log_analytics_workspace.this.id
    msi_auth_for_monitoring_enabled = true
  }

  maintenance_window_auto_upgrade {
    frequency   = "Weekly"
    interval    = 1
    duration    = 4
    day_of_week = "Sunday"
    start_time  = "02:00"
    utc_offset  = "+00:00"
  }

  depends_on = [azurerm_role_assignment.network, azurerm_subnet_nat_gateway_association.nodes]
}

# GPU pools

resource "azurerm_proximity_placement_group" "training" {
  name                = "training"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_capacity_reservation_group" "inference" {
  name                = "inference"
  resource_group_name = local.group
  location            = local.location
}

resource "azurerm_capacity_reservation" "inference" {
  name                          = "a100"
  capacity_reservation_group_id = azurerm_capacity_reservation_group.inference.id

  sku {
    name     = "Standard_NC24ads_A100_v4"
    capacity = 2
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "inference" {
  name                          = "inference"
  kubernetes_cluster_id         = azurerm_kubernetes_cluster.this.id
  vm_size                       = "Standard_NC24ads_A100_v4"
  node_count                    = 2
  gpu_instance                  = "MIG1g"
  gpu_driver                    = "Install"
  vnet_subnet_id                = azurerm_subnet.nodes.id
  capacity_reservation_group_id = azurerm_capacity_reservation.inference.capacity_reservation_group_id

  upgrade_settings {
    max_surge = "10%"
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "training" {
  name                         = "training"
  kubernetes_cluster_id        = azurerm_kubernetes_cluster.this.id
  vm_size                      = "Standard_ND96isr_H100_v5"
  node_count                   = 1
  gpu_driver                   = "Install"
  zones                        = ["1"]
  vnet_subnet_id               = azurerm_subnet.nodes.id
  proximity_placement_group_id = azurerm_proximity_placement_group.training.id
  priority                     = "Spot"
  eviction_policy              = "Delete"
  node_labels                  = { "kubernetes.azure.com/scalesetpriority" = "spot" }
  node_taints                  = ["kubernetes.azure.com/scalesetpriority=spot:NoSchedule"]
}

# In the cluster

locals {
  kube = azurerm_kubernetes_cluster.this.kube_config[0]
}

provider "kubernetes" {
  host                   = local.kube.host
  token                  = local.kube.password
  cluster_ca_certificate = base64decode(local.kube.cluster_ca_certificate)
}

provider "helm" {
  kubernetes = {
    host                   = local.kube.host
    token                  = local.kube.password
    cluster_ca_certificate = base64decode(local.kube.cluster_ca_certificate)
  }
}

resource "kubernetes_namespace_v1" "gpu" {
  metadata {
    name = "gpu"
  }
}

resource "helm_release" "device_plugin" {
  name      = "device-plugin"
  namespace = kubernetes_namespace_v1.gpu.metadata[0].name
  chart     = "${path.module}/../charts/device-plugin"
}
