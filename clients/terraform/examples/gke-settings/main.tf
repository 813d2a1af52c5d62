# A regional, private GKE cluster and a GPU pool with the provider's usual arguments.
# `-var second=true` changes most of them in place; after either apply, a plan is empty.

terraform {
  required_providers {
    google = { source = "hashicorp/google" }
  }
}

variable "second" { default = false }

provider "google" {
  project = "demo"
  region  = "us-central1"
}

resource "google_container_cluster" "main" {
  name                     = "settings"
  location                 = "us-central1"
  node_locations           = var.second ? ["us-central1-a", "us-central1-b"] : ["us-central1-a"]
  initial_node_count       = 1
  remove_default_node_pool = true
  deletion_protection      = false
  min_master_version       = var.second ? "1.35" : "1.34"
  resource_labels          = { stage = var.second ? "two" : "one" }

  enable_shielded_nodes       = !var.second
  enable_legacy_abac          = var.second
  enable_intranode_visibility = var.second
  enable_l4_ilb_subsetting    = var.second

  release_channel { channel = var.second ? "RAPID" : "REGULAR" }
  workload_identity_config { workload_pool = "demo.svc.id.goog" }
  vertical_pod_autoscaling { enabled = var.second }
  cost_management_config { enabled = var.second }
  secret_manager_config { enabled = var.second }
  default_snat_status { disabled = var.second }
  gateway_api_config { channel = var.second ? "CHANNEL_STANDARD" : "CHANNEL_DISABLED" }
  binary_authorization { evaluation_mode = var.second ? "PROJECT_SINGLETON_POLICY_ENFORCE" : "DISABLED" }
  security_posture_config { mode = var.second ? "BASIC" : "DISABLED" }
  logging_config { enable_components = var.second ? ["SYSTEM_COMPONENTS", "WORKLOADS"] : ["SYSTEM_COMPONENTS"] }
  ip_allocation_policy { cluster_ipv4_cidr_block = "/16" }

  network_policy {
    enabled  = var.second
    provider = var.second ? "CALICO" : null
  }

  monitoring_config {
    enable_components = var.second ? ["SYSTEM_COMPONENTS", "DCGM"] : ["SYSTEM_COMPONENTS"]
    managed_prometheus { enabled = var.second }
  }

  addons_config {
    http_load_balancing { disabled = var.second }
    network_policy_config { disabled = !var.second }
    gcs_fuse_csi_driver_config { enabled = var.second }
    dns_cache_config { enabled = var.second }
  }

  private_cluster_config {
    enable_private_nodes    = true
    enable_private_endpoint = var.second
    master_ipv4_cidr_block  = "172.16.0.0/28"
    master_global_access_config { enabled = var.second }
  }

  master_authorized_networks_config {
    cidr_blocks { cidr_block = var.second ? "10.1.0.0/16" : "10.0.0.0/16" }
  }

  control_plane_endpoints_config {
    dns_endpoint_config { allow_external_traffic = var.second }
  }

  maintenance_policy {
    daily_maintenance_window { start_time = var.second ? "05:00" : "03:00" }
  }

  cluster_autoscaling {
    enabled             = var.second
    autoscaling_profile = var.second ? "OPTIMIZE_UTILIZATION" : "BALANCED"

    dynamic "resource_limits" {
      for_each = var.second ? ["cpu", "memory"] : []
      content {
        resource_type = resource_limits.value
        maximum       = 64
      }
    }
  }

  node_pool_defaults {
    node_config_defaults {
      logging_variant = var.second ? "MAX_THROUGHPUT" : "DEFAULT"
      gcfs_config { enabled = var.second }
    }
  }
}

resource "google_container_node_pool" "l4" {
  name               = "l4"
  cluster            = google_container_cluster.main.id
  node_locations     = var.second ? ["us-central1-a", "us-central1-b"] : ["us-central1-a"]
  initial_node_count = 1
  max_pods_per_node  = 32

  autoscaling {
    total_min_node_count = 0
    total_max_node_count = var.second ? 8 : 4
    location_policy      = "ANY"
  }

  management {
    auto_repair  = var.second
    auto_upgrade = true
  }

  upgrade_settings {
    max_surge       = var.second ? 0 : 2
    max_unavailable = var.second ? 1 : 0
  }

  node_config {
    machine_type    = var.second ? "g2-standard-8" : "g2-standard-4"
    disk_size_gb    = var.second ? 200 : 150
    disk_type       = var.second ? "pd-ssd" : "pd-balanced"
    image_type      = var.second ? "UBUNTU_CONTAINERD" : "COS_CONTAINERD"
    spot            = true
    labels          = { team = var.second ? "ops" : "ml" }
    resource_labels = { stage = var.second ? "two" : "one" }
    tags            = var.second ? ["two"] : ["one"]
    oauth_scopes    = ["https://www.googleapis.com/auth/cloud-platform"]

    workload_metadata_config { mode = "GKE_METADATA" }
    gvnic { enabled = true }
    kubelet_config { cpu_manager_policy = var.second ? "static" : "none" }
    linux_node_config { sysctls = { "net.core.somaxconn" = var.second ? "4096" : "2048" } }

    taint {
      key    = "team"
      value  = var.second ? "two" : "one"
      effect = "NO_SCHEDULE"
    }

    guest_accelerator {
      type  = "nvidia-l4"
      count = 1
      gpu_driver_installation_config { gpu_driver_version = "DEFAULT" }
    }
  }
}
