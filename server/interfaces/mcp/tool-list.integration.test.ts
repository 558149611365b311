import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { operationsByName } from "@/server/core/operations/all-operations";
import { connectMcp } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";

const { url, addAgent } = await startScene();
const agent = await addAgent();

const listed = async (apiKey, query) => (await (await connectMcp(url, apiKey, { query })).client.listTools()).tools;
const tokensOf = async (apiKey, query) => countTokens(JSON.stringify(await listed(apiKey, query)));
const inputsOf = async (apiKey, tool) =>
  (await listed(apiKey)).find(({ name }) => name === tool).inputSchema.properties;

test("the core tools take under 3,000 tokens", async () => {
  expect(await tokensOf(operator.apiKey, "?tools=core")).toBeLessThan(3000);
  expect(await tokensOf(operator.apiKey, "?tools=core&prefix=toolgate")).toBeLessThan(3000);
});

test.each([
  [["core", "skills", "context", "analytics"], 6400],
  [["workflows"], 1400],
  [["wallet"], 600],
  [["feedback"], 500],
])("of a member's default list, %j take under %i tokens", async (groups, budget) => {
  const tools = (await listed(agent.api_key)).filter(({ name }) => groups.includes(operationsByName.get(name).group));
  expect(tools.length).toBeGreaterThan(0);
  expect(countTokens(JSON.stringify(tools))).toBeLessThan(budget);
});

test.each(["skills,context,workflows", "context,analytics,workflows,wallet,feedback"])(
  "?tools=%s, which the docs give for a client that takes 40 tools, fits it",
  async (groups) => {
    expect((await listed(operator.apiKey, `?tools=${groups}`)).length).toBeLessThanOrEqual(40);
  },
);

test("a description names no tool that the same list lacks", async () => {
  const verbs = new Set([...operationsByName.keys()].map((name) => name.split("_")[0]));
  for (const apiKey of [agent.api_key, operator.apiKey]) {
    const tools = await listed(apiKey);
    const text = JSON.stringify(tools);
    const present = new Set([...tools.map(({ name }) => name), ...text.match(/\w+(?=":)/g)]);
    const mentioned = text.match(/\b[a-z]+_[a-z_]+/g).filter((word) => verbs.has(word.split("_")[0]));
    expect(mentioned.filter((name) => !present.has(name))).toEqual([]);
  }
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
