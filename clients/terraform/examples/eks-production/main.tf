# An EKS platform for GPU work, shaped like one in production: its own network with NAT, encrypted secrets and
# logs, roles for service accounts, add-ons, and GPU node groups with EFA on reserved capacity. Nothing here names
# an endpoint, and it has not been applied on real AWS.
#
#   drypool exec -- sh -c 'terraform init && terraform apply && terraform destroy'

terraform {
  required_providers {
    aws       = { source = "hashicorp/aws", version = "~> 6.0" }
    cloudinit = { source = "hashicorp/cloudinit" }
    tls       = { source = "hashicorp/tls" }
  }
}

variable "name" { default = "gpu-platform" }
variable "region" { default = "us-west-2" }
variable "training_type" { default = "p5.48xlarge" }

variable "revision" {
  description = "Raising it changes tags, a policy, a rule, a retention period and a reservation in place"
  default     = 1
}

provider "aws" {
  region = var.region

  assume_role {
    role_arn     = "arn:aws:iam::210987654321:role/deployer"
    session_name = "terraform"
  }

  default_tags {
    tags = { team = "ml & research", revision = var.revision }
  }
}

data "aws_caller_identity" "current" {}

data "aws_iam_session_context" "current" {
  arn = data.aws_caller_identity.current.arn
}

data "aws_instances" "training" {
  instance_tags = { "aws:autoscaling:groupName" = aws_eks_node_group.training.resources[0].autoscaling_groups[0].name }
}

output "account" { value = data.aws_caller_identity.current.account_id }
output "training_addresses" { value = data.aws_instances.training.private_ips }
output "training_block" { value = data.aws_subnet.training.cidr_block }
output "efa_interfaces" { value = length(aws_launch_template.training.network_interfaces) }
output "issuer_thumbprint" { value = aws_iam_openid_connect_provider.cluster.thumbprint_list[0] }
output "vpc_blocks" { value = data.aws_vpc.main.cidr_block_associations[*].cidr_block }
output "private_subnets" { value = length(data.aws_subnets.private.ids) }
