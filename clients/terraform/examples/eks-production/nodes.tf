# Training: every network card has an EFA, in one zone that offers the type, on reserved capacity

data "aws_ec2_instance_type" "training" {
  instance_type = var.training_type
}

data "aws_ec2_instance_type_offerings" "training" {
  location_type = "availability-zone"

  filter {
    name   = "instance-type"
    values = [var.training_type]
  }
}

locals {
  training_zone   = [for zone in local.zones : zone if contains(data.aws_ec2_instance_type_offerings.training.locations, zone)][0]
  training_subnet = aws_subnet.private[index(local.zones, local.training_zone)].id
}

data "aws_subnet" "training" {
  id = local.training_subnet
}

resource "aws_placement_group" "training" {
  name     = "${var.name}-training"
  strategy = "cluster"
}

resource "aws_ec2_capacity_reservation" "training" {
  instance_type           = var.training_type
  instance_platform       = "Linux/UNIX"
  instance_count          = 1 + var.revision
  instance_match_criteria = "targeted"
  availability_zone       = local.training_zone
}

resource "tls_private_key" "operator" {
  algorithm = "ED25519"
}

resource "aws_key_pair" "operator" {
  key_name   = "${var.name}-operator"
  public_key = tls_private_key.operator.public_key_openssh
}

data "aws_kms_key" "volumes" {
  key_id = "alias/aws/ebs"
}

data "cloudinit_config" "training" {
  gzip          = false
  base64_encode = true

  part {
    content_type = "application/node.eks.aws"
    content = yamlencode({
      apiVersion = "node.eks.aws/v1alpha1"
      kind       = "NodeConfig"
      spec       = { instance = { localStorage = { strategy = "RAID0" } } }
    })
  }
}

resource "aws_launch_template" "training" {
  name_prefix = "${var.name}-training-"
  key_name    = aws_key_pair.operator.key_name
  user_data   = data.cloudinit_config.training.rendered

  dynamic "network_interfaces" {
    for_each = range(data.aws_ec2_instance_type.training.maximum_network_cards)

    content {
      interface_type        = network_interfaces.value == 0 ? "efa" : "efa-only"
      network_card_index    = network_interfaces.value
      device_index          = network_interfaces.value == 0 ? 0 : 1
      delete_on_termination = true
      security_groups       = [aws_security_group.nodes.id]
    }
  }

  placement {
    group_name = aws_placement_group.training.name
  }

  capacity_reservation_specification {
    capacity_reservation_target {
      capacity_reservation_id = aws_ec2_capacity_reservation.training.id
    }
  }

  block_device_mappings {
    device_name = "/dev/xvda"

    ebs {
      volume_size = 200
      encrypted   = true
      kms_key_id  = data.aws_kms_key.volumes.arn
    }
  }

  tag_specifications {
    resource_type = "instance"
    tags          = { Name = "${var.name}-training" }
  }
}

data "aws_ssm_parameter" "release" {
  name = "/aws/service/eks/optimized-ami/${aws_eks_cluster.main.version}/amazon-linux-2023/x86_64/nvidia/recommended/release_version"
}

resource "aws_eks_node_group" "training" {
  cluster_name    = aws_eks_cluster.main.name
  node_group_name = "training"
  node_role_arn   = aws_iam_role.service["node"].arn
  subnet_ids      = [local.training_subnet]
  ami_type        = "AL2023_x86_64_NVIDIA"
  release_version = nonsensitive(data.aws_ssm_parameter.release.value)
  instance_types  = [var.training_type]

  launch_template {
    id      = aws_launch_template.training.id
    version = aws_launch_template.training.latest_version
  }

  scaling_config {
    min_size     = 0
    desired_size = 2
    max_size     = 2
  }

  taint {
    key    = "nvidia.com/gpu"
    effect = "NO_SCHEDULE"
  }

  depends_on = [aws_iam_role_policy_attachment.node, aws_route.nat, aws_route_table_association.private]
}

# Inference: a pinned Bottlerocket image, on spot

data "aws_ami" "bottlerocket" {
  owners      = ["amazon"]
  most_recent = true

  filter {
    name   = "name"
    values = ["bottlerocket-aws-k8s-${aws_eks_cluster.main.version}-nvidia-x86_64-*"]
  }
}

resource "aws_launch_template" "inference" {
  name_prefix            = "${var.name}-inference-"
  image_id               = data.aws_ami.bottlerocket.id
  vpc_security_group_ids = [aws_security_group.nodes.id]

  user_data = base64encode(<<-TOML
    [settings.kubernetes]
    cluster-name = "${aws_eks_cluster.main.name}"
    api-server = "${aws_eks_cluster.main.endpoint}"
    cluster-certificate = "${aws_eks_cluster.main.certificate_authority[0].data}"
  TOML
  )
}

resource "aws_eks_node_group" "inference" {
  cluster_name    = aws_eks_cluster.main.name
  node_group_name = "inference"
  node_role_arn   = aws_iam_role.service["node"].arn
  subnet_ids      = aws_subnet.private[*].id
  instance_types  = ["g6.xlarge", "g5.xlarge"]
  capacity_type   = "SPOT"

  launch_template {
    id      = aws_launch_template.inference.id
    version = aws_launch_template.inference.latest_version
  }

  scaling_config {
    min_size     = 1
    desired_size = 2
    max_size     = 8
  }

  depends_on = [aws_iam_role_policy_attachment.node, aws_route.nat, aws_route_table_association.private]
}
