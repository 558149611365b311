import { mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { afterAll, expect, test } from "vitest";
import { ExactNumber } from "@/server/platform/json";
import { documentOf, parameter } from "./testing/documents";

// A worker runs from the bundle, so this test makes one.
const outdir = await mkdtemp(join(tmpdir(), "toolgate-openapi-"));
afterAll(() => rm(outdir, { recursive: true }));
await symlink(resolve("node_modules"), join(outdir, "node_modules"), "junction");
await writeFile(join(outdir, "package.json"), '{ "type": "module" }');
const entryPoints = ["import-openapi.ts", "import-openapi.worker.ts"].map((file) => join(import.meta.dirname, file));
await build({ entryPoints, outdir, bundle: true, format: "esm", platform: "node", packages: "external" });
const { importOpenApi }: typeof import("./import-openapi") = await import(join(outdir, "import-openapi.js"));

const maximum = new ExactNumber("9223372036854775807");
const operation = { get: { parameters: [parameter("query", "id", { schema: { maximum } })] } };
const text = documentOf({ "/ovens": operation }, { info: { title: "Kitchen" } });

test("tools cross from the worker with their digits", async () => {
  expect(await importOpenApi({ text })).toMatchObject({
    title: "Kitchen",
    baseUrl: "https://kitchen.example/",
    warnings: [],
    tools: [{ inputSchema: { properties: { id: { maximum: { text: maximum.text } } } } }],
  });
}, 20_000);

test("so does a refusal", async () => {
  await expect(importOpenApi({ text: "a: 1\na: 2" })).rejects.toMatchObject({
    code: "INVALID_ARGUMENTS",
    details: { line: 2 },
  });
}, 20_000);

test.each([
  [{ seconds: 0.001, heapMegabytes: 1024 }, "seconds"],
  [{ seconds: 60, heapMegabytes: 16 }, "memory"],
])("an import past %j is too large", { timeout: 20_000 }, async (budget, cause) => {
  const paths = Object.fromEntries(Array.from({ length: 30_000 }, (_, n) => [`/ovens${n}`, operation]));
  const tooLarge = { code: "TOO_LARGE", message: expect.stringContaining(cause) };
  await expect(importOpenApi({ text: documentOf(paths) }, budget)).rejects.toMatchObject(tooLarge);
});
