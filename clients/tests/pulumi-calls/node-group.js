// What pulumi-eks's ManagedNodeGroup sends for `gpu`, `amiId` and `userData`. Pulumi itself is not run.
import { CreateLaunchTemplateCommand, DescribeSubnetsCommand, EC2Client } from "@aws-sdk/client-ec2";
import * as eksApi from "@aws-sdk/client-eks";
import { CreateRoleCommand, IAMClient } from "@aws-sdk/client-iam";
import { GetParameterCommand, SSMClient } from "@aws-sdk/client-ssm";

if (!process.env.DRYPOOL_URL) {
  throw new Error("run this under 'drypool exec': on real AWS it would create GPU instances");
}

const config = { region: "us-west-2" };
const ec2 = new EC2Client(config);
const eks = new eksApi.EKSClient(config);
const iam = new IAMClient(config);
const ssm = new SSMClient(config);
let serial = 0;

async function createRole(service) {
  const Statement = [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: service } }];
  const AssumeRolePolicyDocument = JSON.stringify({ Version: "2012-10-17", Statement });
  return (await iam.send(new CreateRoleCommand({ RoleName: service, AssumeRolePolicyDocument }))).Role.Arn;
}

/** A cluster in the default VPC, with a role for its nodes. */
export async function createCluster(name) {
  const Filters = [{ Name: "availability-zone", Values: ["us-west-2a", "us-west-2b"] }];
  const subnetIds = (await ec2.send(new DescribeSubnetsCommand({ Filters }))).Subnets.map((s) => s.SubnetId);
  const roleArn = await createRole("eks.amazonaws.com");
  await eks.send(new eksApi.CreateClusterCommand({ name, roleArn, resourcesVpcConfig: { subnetIds } }));
  const { reason } = await eksApi.waitUntilClusterActive({ client: eks, maxWaitTime: 300 }, { name });
  return { ...reason.cluster, nodeRole: await createRole("ec2.amazonaws.com") };
}

export async function lookUpImage(path) {
  return (await ssm.send(new GetParameterCommand({ Name: `${path}/image_id` }))).Parameter.Value;
}

async function createTemplate({ imageId, userData, volumes = {} }) {
  const LaunchTemplateData = {
    ImageId: imageId,
    UserData: userData && Buffer.from(userData).toString("base64"),
    BlockDeviceMappings: Object.entries(volumes).map(([DeviceName, VolumeSize]) => ({ DeviceName, Ebs: { VolumeSize } })),
    MetadataOptions: { HttpTokens: "required", HttpPutResponseHopLimit: 2 },
  };
  const command = new CreateLaunchTemplateCommand({ LaunchTemplateName: `template-${++serial}`, LaunchTemplateData });
  const { LaunchTemplate } = await ec2.send(command);
  return { id: LaunchTemplate.LaunchTemplateId, version: String(LaunchTemplate.LatestVersionNumber) };
}

/** Creates a group, with a launch template if `template` is given. Resolves to the group as it ends up. */
export async function createGroup(cluster, { template, ...request }) {
  const names = { clusterName: cluster.name, nodegroupName: `group-${++serial}` };
  await eks.send(
    new eksApi.CreateNodegroupCommand({
      ...names,
      nodeRole: cluster.nodeRole,
      subnets: cluster.resourcesVpcConfig.subnetIds,
      scalingConfig: { minSize: 1, desiredSize: 1, maxSize: 2 },
      launchTemplate: template && (await createTemplate(template)),
      ...request,
    }),
  );
  return (await eks.send(new eksApi.DescribeNodegroupCommand(names))).nodegroup;
}

export function nodeadmUserData(cluster) {
  return `MIME-Version: 1.0
Content-Type: multipart/mixed; boundary="BOUNDARY"

--BOUNDARY
Content-Type: application/node.eks.aws

---
apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  cluster:
    name: ${cluster.name}
    apiServerEndpoint: ${cluster.endpoint}
    certificateAuthority: ${cluster.certificateAuthority.data}
    cidr: ${cluster.kubernetesNetworkConfig.serviceIpv4Cidr}

--BOUNDARY--
`;
}

export function bottlerocketUserData(cluster) {
  return `[settings.kubernetes]
cluster-name = "${cluster.name}"
api-server = "${cluster.endpoint}"
cluster-certificate = "${cluster.certificateAuthority.data}"
`;
}

/** What drypool makes of a group, which no EKS call shows. */
export async function poolOf(group) {
  const { pools } = await (await fetch(`${process.env.DRYPOOL_URL}/_drypool/pools`)).json();
  return pools.find((pool) => pool.name === group.nodegroupName);
}
