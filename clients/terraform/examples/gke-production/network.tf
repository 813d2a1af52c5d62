resource "google_compute_network" "this" {
  name                    = "ml"
  auto_create_subnetworks = false
  mtu                     = 8896
}

resource "google_compute_subnetwork" "nodes" {
  name                     = "ml-nodes"
  network                  = google_compute_network.this.id
  ip_cidr_range            = "10.0.0.0/20"
  private_ip_google_access = true

  secondary_ip_range {
    range_name    = "pods"
    ip_cidr_range = "10.4.0.0/14"
  }
  secondary_ip_range {
    range_name    = "services"
    ip_cidr_range = "10.8.0.0/20"
  }
}

resource "google_compute_firewall" "webhooks" {
  name          = "ml-webhooks"
  network       = google_compute_network.this.name
  source_ranges = ["172.16.0.0/28"]
  target_tags   = ["ml-node"]

  allow {
    protocol = "tcp"
    ports    = ["8443", "9443"]
  }
}

resource "google_compute_address" "nat" {
  name   = "ml-nat"
  labels = { team = "ml" }
}

resource "google_compute_router" "this" {
  name    = "ml"
  network = google_compute_network.this.id
}

resource "google_compute_router_nat" "this" {
  name                               = "ml"
  router                             = google_compute_router.this.name
  nat_ip_allocate_option             = "MANUAL_ONLY"
  nat_ips                            = [google_compute_address.nat.self_link]
  source_subnetwork_ip_ranges_to_nat = "LIST_OF_SUBNETWORKS"

  subnetwork {
    name                    = google_compute_subnetwork.nodes.id
    source_ip_ranges_to_nat = ["ALL_IP_RANGES"]
  }
}

# The way in to a cluster whose nodes are private.
resource "google_compute_instance_template" "bastion" {
  name         = "ml-bastion"
  machine_type = "e2-small"

  disk {
    source_image = "projects/debian-cloud/global/images/family/debian-12"
  }
  network_interface {
    subnetwork = google_compute_subnetwork.nodes.id
  }
}
