# A CPU group and a GPU group on a cluster, a subnet and a role that someone else made.
#
#   drypool exec --scenario ../account.yaml -- terraform apply

terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

provider "aws" {
  region = "us-west-2"
}

resource "aws_eks_node_group" "pool" {
  for_each = { cpu = "m6i.xlarge", gpu = "g5.xlarge" }

  cluster_name    = "main"
  node_group_name = each.key
  node_role_arn   = "arn:aws:iam::123456789012:role/nodes"
  subnet_ids      = ["subnet-0a1a1a1a1a1a1a1a1"]
  instance_types  = [each.value]
  ami_type        = each.key == "gpu" ? "AL2023_x86_64_NVIDIA" : "AL2023_x86_64_STANDARD"

  scaling_config {
    min_size     = 0
    desired_size = 2
    max_size     = 4
  }
}
