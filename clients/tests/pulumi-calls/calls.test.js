// Each option of pulumi-eks's ManagedNodeGroup done right, and what EKS answers to each known mistake.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { bottlerocketUserData, createCluster, createGroup, lookUpImage, nodeadmUserData, poolOf } from "./node-group.js";

const cluster = await createCluster("pulumi");
const amazonLinux = `/aws/service/eks/optimized-ami/${cluster.version}`;
const nvidiaImage = await lookUpImage(`${amazonLinux}/amazon-linux-2023/x86_64/nvidia/recommended`);
const create = (request) => createGroup(cluster, request);

async function assertWorks(request, view) {
  const group = await create(request);
  assert.equal(group.status, "ACTIVE");
  const pool = await poolOf(group);
  assert.deepEqual(Object.fromEntries(Object.keys(view).map((key) => [key, pool[key]])), view);
  return group;
}

function assertRefused(request, message, name = "InvalidParameterException") {
  return assert.rejects(create(request), { name, message });
}

async function assertFails(request, code, message) {
  const { status, health } = await create(request);
  assert.deepEqual([status, health.issues[0].code], ["CREATE_FAILED", code]);
  assert.match(health.issues[0].message, message);
}

describe("gpu: true", () => {
  const graviton = { instanceTypes: ["g5g.xlarge"] };

  it("works with Bottlerocket on g5g.xlarge", () =>
    assertWorks({ ...graviton, amiType: "BOTTLEROCKET_ARM_64_NVIDIA" }, { arch: "arm64", driver: "default" }));

  it("works with AL2023", () =>
    assertWorks({ instanceTypes: ["g4dn.xlarge"], amiType: "AL2023_x86_64_NVIDIA" }, { driver: "default" }));

  it("is refused with the AMI type of another architecture", () =>
    assertRefused({ ...graviton, amiType: "BOTTLEROCKET_x86_64_NVIDIA" }, /\[g5g.xlarge\] is not a valid instance type/));

  it("is refused with Amazon Linux 2 on a current cluster", () =>
    assertRefused({ instanceTypes: ["g4dn.xlarge"], amiType: "AL2_x86_64_GPU" }, /only supported .* 1.32 or earlier/));

  it("is accepted, and has no driver, if the AMI type ignores it", () =>
    assertWorks({ ...graviton, amiType: "BOTTLEROCKET_ARM_64" }, { driver: "none" }));

  it("is accepted, and has no driver, on an AMD GPU (pulumi/pulumi-eks#1534)", () =>
    assertWorks({ instanceTypes: ["g4ad.xlarge"], amiType: "AL2023_x86_64_NVIDIA" }, { driver: "none" }));
});

describe("amiId", () => {
  const template = { imageId: nvidiaImage, userData: nodeadmUserData(cluster), volumes: { "/dev/xvda": 100 } };
  const request = { template, instanceTypes: ["g5.xlarge"] };

  it("works in a launch template that also holds the disk size", async () => {
    const group = await assertWorks(request, { driver: "default", disk_gb: 100 });
    assert.deepEqual([group.amiType, group.releaseVersion, group.diskSize], ["CUSTOM", nvidiaImage, undefined]);
  });

  it("is refused with an amiType (pulumi/pulumi-eks#1463)", () =>
    assertRefused({ ...request, amiType: "AL2023_x86_64_NVIDIA" }, /AMI Type other than CUSTOM/));

  it("is refused with a version (pulumi/pulumi-eks#1283)", () =>
    assertRefused({ ...request, version: cluster.version }, /cannot specify a kubernetes version/));

  it("is refused with a diskSize", () =>
    assertRefused({ ...request, diskSize: 100 }, /Disk size must be specified within the launch template/));

  it("is refused with an image of another architecture", () =>
    assertRefused({ template, instanceTypes: ["g5g.xlarge"] }, /architecture 'arm64'/, "InvalidRequestException"));

  it("cannot be looked up by the name of the AMI type (pulumi/pulumi-eks#1179)", () =>
    assert.rejects(lookUpImage(`${amazonLinux}/AL2023_ARM_64_STANDARD/recommended`), { name: "ParameterNotFound" }));

  it("fails later without user data", () =>
    assertFails({ ...request, template: { imageId: nvidiaImage } }, "NodeCreationFailure", /failed to join/));
});

describe("userData", async () => {
  const imageId = await lookUpImage(`/aws/service/bottlerocket/aws-k8s-${cluster.version}-nvidia/arm64/latest`);
  const bottlerocket = (volumes) => ({
    instanceTypes: ["g5g.xlarge"],
    template: { imageId, userData: bottlerocketUserData(cluster), volumes },
  });
  const script = `#!/bin/bash\n/etc/eks/bootstrap.sh ${cluster.name}\n`;

  it("works with the image that SSM recommends", () =>
    assertWorks(bottlerocket({ "/dev/xvdb": 100 }), { driver: "default", disk_gb: 100 }));

  it("leaves Bottlerocket's data volume small if the size goes to /dev/xvda", () =>
    assertWorks(bottlerocket({ "/dev/xvda": 100 }), { disk_gb: 20 }));

  it("fails later with Amazon Linux 2's bootstrap script on an AL2023 image", () =>
    assertFails({ template: { imageId: nvidiaImage, userData: script } }, "NodeCreationFailure", /failed to join/));

  it("fails later as a bare script if EKS chooses the image", () =>
    assertFails({ template: { userData: script } }, "Ec2LaunchTemplateInvalidConfiguration", /MIME multipart/));

  it("fails later as MIME on Bottlerocket", () =>
    assertFails(
      { amiType: "BOTTLEROCKET_x86_64", template: { userData: nodeadmUserData(cluster) } },
      "Ec2LaunchTemplateInvalidConfiguration",
      /TOML/,
    ));
});
