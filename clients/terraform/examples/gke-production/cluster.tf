data "google_compute_zones" "up" {
  status = "UP"
}

data "google_container_engine_versions" "this" {
  location = var.region
}

data "google_compute_machine_types" "a100" {
  zone   = var.gpu_zone
  filter = "accelerators.guestAcceleratorType = nvidia-tesla-a100 AND guestCpus = 12"
}

resource "google_container_cluster" "this" {
  name                     = "ml"
  location                 = var.region
  node_locations           = slice(data.google_compute_zones.up.names, 0, 2)
  min_master_version       = data.google_container_engine_versions.this.release_channel_default_version["REGULAR"]
  network                  = google_compute_network.this.id
  subnetwork               = google_compute_subnetwork.nodes.id
  initial_node_count       = 1
  remove_default_node_pool = true
  deletion_protection      = false
  depends_on               = [google_project_service.apis]

  release_channel {
    channel = "REGULAR"
  }
  ip_allocation_policy {
    cluster_secondary_range_name  = "pods"
    services_secondary_range_name = "services"
  }
  private_cluster_config {
    enable_private_nodes   = true
    master_ipv4_cidr_block = "172.16.0.0/28"
  }
  workload_identity_config {
    workload_pool = "${var.project}.svc.id.goog"
  }
}

resource "google_container_node_pool" "system" {
  name               = "system"
  cluster            = google_container_cluster.this.id
  initial_node_count = 1

  autoscaling {
    total_min_node_count = 2
    total_max_node_count = 6
  }
  node_config {
    machine_type    = "e2-standard-4"
    service_account = google_service_account.nodes.email
    tags            = ["ml-node"]
  }
}

resource "google_compute_reservation" "a100" {
  name                          = "a100"
  zone                          = var.gpu_zone
  specific_reservation_required = true

  specific_reservation {
    count = 2

    instance_properties {
      machine_type = data.google_compute_machine_types.a100.machine_types[0].name

      guest_accelerators {
        accelerator_type  = "nvidia-tesla-a100"
        accelerator_count = 1
      }
    }
  }
}

resource "google_compute_resource_policy" "close" {
  name = "close"

  group_placement_policy {
    collocation = "COLLOCATED"
  }
}

resource "google_container_node_pool" "a100" {
  name           = "a100"
  cluster        = google_container_cluster.this.id
  node_locations = [var.gpu_zone]
  node_count     = 2
  depends_on     = [google_container_node_pool.system]

  node_config {
    machine_type    = data.google_compute_machine_types.a100.machine_types[0].name
    service_account = google_service_account.nodes.email
    tags            = ["ml-node"]

    guest_accelerator {
      type               = "nvidia-tesla-a100"
      count              = 1
      gpu_partition_size = "3g.20gb"
    }
    reservation_affinity {
      consume_reservation_type = "SPECIFIC_RESERVATION"
      key                      = "compute.googleapis.com/reservation-name"
      values                   = [google_compute_reservation.a100.name]
    }
  }
}

resource "google_container_node_pool" "l4" {
  name           = "l4"
  cluster        = google_container_cluster.this.id
  node_locations = [var.gpu_zone]
  node_count     = 1
  depends_on     = [google_container_node_pool.system]

  placement_policy {
    type        = "COMPACT"
    policy_name = google_compute_resource_policy.close.name
  }
  node_config {
    machine_type    = "g2-standard-8"
    service_account = google_service_account.nodes.email

    guest_accelerator {
      type  = "nvidia-l4"
      count = 1
    }
  }
}
