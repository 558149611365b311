import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";

const scene = await startScene({ env: { NODE_DEBUG: "esm" } });

const heavyPackage =
  /(?<=node_modules\/)(ai|mongodb|mysql2|redis|libpg-query|stripe|viem|@(ai-sdk|clickhouse|kubernetes|platformatic|x402)\/[\w-]+|@aws-sdk\/client-[\w-]+)(?=\/)/g;

/** Node names each file that it loads, and a bundled file's source map names what went into it. */
function loaded() {
  const output = scene.gateway.output();
  const bundles = new Set(output.match(/file:\/\/\S+\/dist\/chunk-\w+\.js/g));
  const maps = [...bundles].map((url) => readFileSync(new URL(`${url}.map`), "utf8"));
  return [...new Set([output, ...maps].flatMap((text) => text.match(heavyPackage) ?? []))];
}

test("no driver is loaded until a service of its kind is used", async () => {
  await scene.addService();
  expect((await scene.admin("POST /tools/call/notes1_list", {})).status).toBe(200);
  expect(loaded()).toEqual([]);

  const aws = await startLocalServer((_seen, response) => response.end("{}"));
  onTestFinished(() => aws.stop());
  const auth = { type: "basic", username: "AKIAOFTHESERVICE", password: "the-service-own-secret" };
  await scene.created("POST /services", {
    name: "functions",
    kind: "lambda",
    url: aws.origin,
    auth,
    allow_private_network: true,
  });
  await expect.poll(loaded, { timeout: 15_000 }).toEqual(["@aws-sdk/client-lambda"]);
});
