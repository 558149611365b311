import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { operations } from "@/server/core/operations/all-operations";
import { checkFormat } from "@/server/core/skills/hints/format-rules";
import { errorKinds } from "@/server/platform/errors";
import { jsonSchemaOf } from "@/server/platform/json-schemas";
import { connectMcp } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";
import { instructions } from "./instructions";

const { url, addService } = await startScene();
await addService({ name: "payroll" });
const read = async (path) => (await fetch(new URL(path, url))).text();
const skill = await read("/SKILL.md");

test("the skill needs no key, keeps to the format, and is the one that the index names", async () => {
  expect(checkFormat(Buffer.from(skill))).toEqual([]);
  const [entry] = JSON.parse(await read("/.well-known/agent-skills/index.json")).skills;
  expect(entry.digest).toBe(`sha256:${hash("sha256", skill)}`);
  expect(await read(entry.url)).toBe(skill);
  expect((await fetch(`${url}/SKILL.md`, { method: "POST" })).status).toBe(405);
});

test("it has the instance's own address, whatever it was asked under, and nothing of an organization", async () => {
  for (const path of ["/SKILL.md", "/llms.txt"]) {
    const text = await read(`${url.replace("localhost", "127.0.0.1")}${path}`);
    expect(text).toContain(`${url}/mcp`);
    expect(text).not.toMatch(/payroll|operator@|127\.0\.0\.1/);
  }
});

test("the guide names only tools, fields and error codes that exist", () => {
  const tools = operations.filter(({ group }) => group);
  const shapes = tools.map(({ input, output }) => [jsonSchemaOf(input, "input"), jsonSchemaOf(output, "output")]);
  const known = new Set([
    ...tools.map(({ name }) => name),
    ...JSON.stringify(shapes).match(/\w+(?=":)/g),
    ...Object.keys(errorKinds),
    ...["TOOLGATE_API_KEY", "TOOL_NAME", "retry_after_seconds", "effect_unknown"],
  ]);
  expect(`${skill} ${instructions}`.match(/\w+_\w+/g).filter((word) => !known.has(word))).toEqual([]);
});

test.each(["2025", "2026"])(
  "a client of %s gets the instructions, with its own names for the tools",
  async (revision) => {
    const { client } = await connectMcp(url, operator.apiKey, { revision, query: "?prefix=acme" });
    expect(client.getInstructions()).toContain("Find a tool with acme_search_tools");
  },
);
