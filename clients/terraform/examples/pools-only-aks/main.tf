# A CPU pool and a GPU pool on a cluster that someone else made.
#
#   drypool exec --scenario ../account.yaml -- terraform apply

terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm" }
  }
}

provider "azurerm" {
  features {}
}

data "azurerm_kubernetes_cluster" "main" {
  name                = "main"
  resource_group_name = "platform"
}

resource "azurerm_kubernetes_cluster_node_pool" "pool" {
  for_each = { cpu = "Standard_D4s_v3", gpu = "Standard_NC24ads_A100_v4" }

  name                  = each.key
  kubernetes_cluster_id = data.azurerm_kubernetes_cluster.main.id
  vm_size               = each.value
  node_count            = 2
  zones                 = ["1"]
  gpu_driver            = each.key == "gpu" ? "Install" : null

  upgrade_settings {
    max_surge = "10%"
  }
}
