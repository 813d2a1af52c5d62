# A CPU pool and a GPU pool on a cluster that someone else made.
#
#   drypool exec --scenario ../account.yaml -- terraform apply

terraform {
  required_providers {
    google = { source = "hashicorp/google" }
  }
}

resource "google_container_node_pool" "pool" {
  for_each = { cpu = "e2-standard-4", gpu = "a2-highgpu-1g" }

  name       = each.key
  cluster    = "main"
  location   = "us-central1-a"
  node_count = 2

  node_config {
    machine_type = each.value
  }
}
