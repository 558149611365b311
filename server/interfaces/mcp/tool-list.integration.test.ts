import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { connectMcp } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";

const { url, addAgent } = await startScene();
const agent = await addAgent();

const listed = async (apiKey, query) => (await (await connectMcp(url, apiKey, { query })).client.listTools()).tools;
const tokensOf = async (apiKey, query) => countTokens(JSON.stringify(await listed(apiKey, query)));
const inputsOf = async (apiKey, tool) =>
  (await listed(apiKey)).find(({ name }) => name === tool).inputSchema.properties;

test("the core tools take under 3,000 tokens, and a member's whole list fits a client that takes 40 tools", async () => {
  expect(await tokensOf(operator.apiKey, "?tools=core")).toBeLessThan(3000);
  expect(await tokensOf(operator.apiKey, "?tools=core&prefix=toolgate")).toBeLessThan(3000);
  const tools = await listed(agent.api_key);
  const ofWorkflows = tools.filter(({ name }) => name.includes("workflow"));
  expect(countTokens(JSON.stringify(tools.filter((tool) => !ofWorkflows.includes(tool))))).toBeLessThan(6400);
  expect(ofWorkflows).toHaveLength(7);
  expect(countTokens(JSON.stringify(ofWorkflows))).toBeLessThan(1400);
  expect(tools.length).toBeLessThanOrEqual(40);
});

test("an input for admins is listed only to them", async () => {
  expect(await inputsOf(operator.apiKey, "list_services")).toHaveProperty("include_denied");
  expect(await inputsOf(agent.api_key, "list_services")).not.toHaveProperty("include_denied");
});

test("a bound that is not listed still holds, and the refusal names it", async () => {
  const { query, limit } = await inputsOf(agent.api_key, "search_tools");
  expect([query.maxLength, limit.maximum, limit.default]).toEqual([undefined, 100, 20]);
  const { call } = await connectMcp(url, agent.api_key);
  expect((await call("search_tools", { query: "x".repeat(2001) })).error.message).toMatch(/2,?000/);
});
