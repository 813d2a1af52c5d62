import assert from "node:assert/strict";
import { test } from "node:test";
import { EKS } from "@aws-sdk/client-eks";
import { Drypool } from "drypool";

test("the SDK retries when it is throttled", async (t) => {
  const drypool = await Drypool.start();
  t.after(() => drypool.close());
  await drypool.addFault({ operation: "ListClusters", effect: "throttle", times: 1 });

  const { clusters } = await new EKS(drypool.awsSettings()).listClusters({});

  assert.deepEqual(clusters, []);
  assert.deepEqual((await drypool.journal()).map((entry) => entry.status), [429, 200]);
});
