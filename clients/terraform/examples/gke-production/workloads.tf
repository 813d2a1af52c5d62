data "google_client_config" "this" {}

locals {
  endpoint    = "https://${google_container_cluster.this.endpoint}"
  certificate = base64decode(google_container_cluster.this.master_auth[0].cluster_ca_certificate)
}

provider "kubernetes" {
  host                   = local.endpoint
  token                  = data.google_client_config.this.access_token
  cluster_ca_certificate = local.certificate
}

provider "helm" {
  kubernetes = {
    host                   = local.endpoint
    token                  = data.google_client_config.this.access_token
    cluster_ca_certificate = local.certificate
  }
}

resource "kubernetes_namespace_v1" "training" {
  metadata {
    name = "training"
  }
}

resource "kubernetes_service_account_v1" "trainer" {
  metadata {
    name        = "trainer"
    namespace   = kubernetes_namespace_v1.training.id
    annotations = { "iam.gke.io/gcp-service-account" = google_service_account.trainer.email }
  }
}

resource "kubernetes_resource_quota_v1" "gpus" {
  metadata {
    name      = "gpus"
    namespace = kubernetes_namespace_v1.training.id
  }
  spec {
    hard = { "requests.nvidia.com/gpu" = 5 }
  }
}

resource "helm_release" "gpu_metrics" {
  name       = "gpu-metrics"
  chart      = "${path.module}/chart"
  namespace  = kubernetes_namespace_v1.training.id
  depends_on = [google_container_node_pool.a100, google_container_node_pool.l4]

  set = [{ name = "image", value = "${google_artifact_registry_repository.images.registry_uri}/gpu-metrics:1" }]
}
