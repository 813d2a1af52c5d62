data "aws_iam_policy_document" "trust" {
  for_each = { cluster = "eks", node = "ec2", pods = "pods.eks" }

  statement {
    actions = ["sts:AssumeRole", "sts:TagSession"]

    principals {
      type        = "Service"
      identifiers = ["${each.value}.amazonaws.com"]
    }
  }
}

resource "aws_iam_role" "service" {
  for_each              = data.aws_iam_policy_document.trust
  name_prefix           = "${var.name}-${each.key}-"
  path                  = "/eks/"
  assume_role_policy    = each.value.json
  force_detach_policies = true
}

data "aws_iam_policy" "cluster" {
  name = "AmazonEKSClusterPolicy"
}

resource "aws_iam_role_policy_attachment" "cluster" {
  role       = aws_iam_role.service["cluster"].name
  policy_arn = data.aws_iam_policy.cluster.arn
}

resource "aws_iam_role_policy_attachment" "node" {
  for_each   = toset(["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryReadOnly"])
  role       = aws_iam_role.service["node"].name
  policy_arn = "arn:aws:iam::aws:policy/${each.key}"
}

resource "aws_iam_instance_profile" "node" {
  name = "${var.name}-node"
  role = aws_iam_role.service["node"].name
}

resource "aws_iam_role_policy" "secrets" {
  role = aws_iam_role.service["cluster"].name
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = ["kms:Encrypt", "kms:Decrypt"], Resource = aws_kms_key.main.arn }]
  })
}

resource "aws_iam_policy" "datasets" {
  name_prefix = "${var.name}-datasets-"
  description = "Reads the training data"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "arn:aws:s3:::datasets/v${var.revision}/*" }]
  })
}

resource "aws_iam_role_policy_attachment" "datasets" {
  role       = aws_iam_role.service["pods"].name
  policy_arn = aws_iam_policy.datasets.arn
}

# Roles for service accounts: the provider is pinned to the certificate that the issuer shows

data "tls_certificate" "issuer" {
  url = aws_eks_cluster.main.identity[0].oidc[0].issuer
}

resource "aws_iam_openid_connect_provider" "cluster" {
  url             = aws_eks_cluster.main.identity[0].oidc[0].issuer
  client_id_list  = ["sts.amazonaws.com"]
  thumbprint_list = [data.tls_certificate.issuer.certificates[0].sha1_fingerprint]
}

resource "aws_iam_role" "storage" {
  name = "${var.name}-storage"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRoleWithWebIdentity"
      Principal = { Federated = aws_iam_openid_connect_provider.cluster.arn }
    }]
  })
}
