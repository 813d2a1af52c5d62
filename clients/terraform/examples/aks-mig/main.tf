# An AKS cluster with one MIG-partitioned A100 node pool.
# There are no endpoint settings here: run it under `drypool exec`.
#
#   terraform apply                                             3 added
#   terraform plan -detailed-exitcode                           exit 0
#   terraform apply -var node_count=2                           pool changed in place
#   terraform apply -var node_count=2 -var gpu_instance=MIG3g   pool replaced
#   terraform state rm / import (pool, cluster), then plan      exit 0
#   terraform destroy                                           3 destroyed

terraform {
  required_providers {
    azurerm = {
      source  = "hashicorp/azurerm"
      version = "~> 4.74"
    }
  }
}

provider "azurerm" {
  features {}
}

variable "node_count" {
  type    = number
  default = 1
}

variable "gpu_instance" {
  type    = string
  default = "MIG1g"
}

variable "gpu_vm_size" {
  type    = string
  default = "Standard_NC24ads_A100_v4"
}

resource "azurerm_resource_group" "this" {
  name     = "mig-rg"
  location = "eastus"
}

resource "azurerm_kubernetes_cluster" "this" {
  name                = "mig-aks"
  location            = azurerm_resource_group.this.location
  resource_group_name = azurerm_resource_group.this.name
  dns_prefix          = "migaks"

  default_node_pool {
    name       = "system"
    node_count = 1
    vm_size    = "Standard_D2s_v3"

    # AKS fills in 10%; without this block the second plan is not empty.
    upgrade_settings {
      max_surge = "10%"
    }
  }

  identity {
    type = "SystemAssigned"
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "mig" {
  name                  = "mig"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.this.id
  vm_size               = var.gpu_vm_size
  node_count            = var.node_count
  gpu_instance          = var.gpu_instance
  node_taints           = ["sku=gpu:NoSchedule"]

  # AKS fills in "Install" on NVIDIA sizes; without this line every plan replaces the pool.
  gpu_driver = "Install"

  upgrade_settings {
    max_surge = "10%"
  }
}

output "cluster_id" {
  value = azurerm_kubernetes_cluster.this.id
}

output "pool_id" {
  value = azurerm_kubernetes_cluster_node_pool.mig.id
}

output "gpu_instance" {
  value = azurerm_kubernetes_cluster_node_pool.mig.gpu_instance
}
