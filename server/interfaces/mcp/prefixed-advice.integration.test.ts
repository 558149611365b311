import { expect, test } from "vitest";
import { connectMcp } from "@/test/support/clients";
import { textResult } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const { url, addService, addAgent } = await startScene();
const said = "No such user. Call list_users for the ids.";
const choice = { type: "object", properties: { action: { enum: ["list_users", "get_context"] } } };
const { name } = await addService(
  {},
  {
    tools: [
      { name: "fail", readOnly: true, inputSchema: choice, run: () => ({ ...textResult(said), isError: true }) },
      { name: "long", readOnly: true, run: () => textResult(said.repeat(10)) },
    ],
  },
);
const agent = await addAgent();
const { call } = await connectMcp(url, agent.api_key, { query: "?prefix=acme" });
const run = (tool_name, more = {}) => call("acme_execute_tool", { tool_name, arguments: {}, ...more });

test("the gateway's advice names its tools with the client's prefix", async () => {
  const unconnected = { tool_name: "github_get_issue", arguments: { owner: "a", repo: "b", issue_number: 1 } };
  const { results } = await call("acme_batch_execute_tools", { calls: [unconnected] });
  expect(results[0].error.message).toMatch(/pass it to acme_store_credential\.$/);
  expect((await call("acme_get_skill", { skill_id: "none" })).error.message).toContain("Call acme_list_skills");
  const cut = await run(`${name}_long`, { max_response_chars: 100 });
  expect(cut.truncation.note).toContain("call acme_fetch_result");
  expect(cut.result).toContain(said);
  expect((await agent.run(unconnected.tool_name, unconnected.arguments)).text).toContain(" store_credential.");
});

test("an upstream's words and a schema's choices stay as they are", async () => {
  expect((await run(`${name}_fail`)).error.message).toContain(said);
  const { message } = (await run(`${name}_fail`, { arguments: { action: "other" } })).error;
  expect(message).toContain("get_context");
  expect(message).not.toMatch(/acme_(list_users|get_context)/);
});
