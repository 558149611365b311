import { request } from "node:http";
import { randomUUID } from "node:crypto";
import { postMcp, restClient, trpcClient, type Reply } from "@/test/support/clients";
import { pickerOf } from "../search/documents";
import type { Instance } from "../wide/instance";
import { loadPage, pagePaths } from "../wide/pages";

/** With its share of the requests, in 10,000. */
type Deed = [name: string, share: number, act: () => Promise<unknown>];

// A drawn tool may be denied to the drawn agent, or need an approval of which it has too many pending.
const refusals = ["PERMISSION_DENIED", "APPROVAL_REQUIRED", "RATE_LIMITED"];

const minResultBytes = 100_000;

function expectOneOf(codes: string[], body: unknown): void {
  const code = (body as { error?: { code: string } }).error?.code ?? "";
  if (!codes.includes(code)) throw new Error(JSON.stringify(body).slice(0, 300));
}

/** What a busy organization's agents and people do, each time with another agent, tool and text. */
export function mixOf(
  { url, cookie, site, population }: Instance,
  random: () => number,
  maxResultBytes: number,
): Deed[] {
  const oneOf = pickerOf(random);
  const anyKey = () => oneOf(population.agents).api_key;
  const anyTool = () => oneOf(population.tools).toolName;
  const anyWords = () => [anyTool(), anyTool()].flatMap((name) => name.split("_").slice(2, 4)).join(" ");
  // As many up to ten times the least as up to ten times that.
  const anyBytes = () => minResultBytes * (maxResultBytes / minResultBytes) ** random();
  const anyCall = (tool_name: string) => ({ tool_name, arguments: { message: randomUUID() } });
  const toolCall = (name: string, input: object) => ({
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name, arguments: input },
  });

  async function overMcp(name: string, input: object, codes = [""]) {
    const reply = await postMcp(url, anyKey(), toolCall(name, input));
    const content = (reply.body as { result?: { content: [{ text: string }] } }).result?.content;
    if (!content) throw new Error(reply.text.slice(0, 300));
    expectOneOf(codes, JSON.parse(content[0].text));
  }
  const succeeds = async (replying: Promise<Reply>) => expectOneOf([""], (await replying).body);
  const asOwner = (route: string, body?: object) => succeeds(restClient(url, site.notes.apiKey)(route, body));
  const inDashboard = async (name: string, input: object) =>
    expectOneOf([""], await trpcClient(url, cookie).query(name, input));

  /** Hangs up halfway through its request, or just after it. */
  function vanish(): Promise<unknown> {
    const body = JSON.stringify(toolCall("execute_tool", anyCall("up_echo")));
    const headers = {
      "x-api-key": anyKey(),
      "content-type": "application/json",
      "content-length": body.length,
      accept: "application/json, text/event-stream",
    };
    const sending = request(`${url}/mcp`, { method: "POST", headers, agent: false }).on("error", () => undefined);
    sending.write(body.slice(0, oneOf([body.length / 2, body.length])), () => sending.destroy());
    return new Promise((resolve) => sending.on("close", resolve));
  }

  async function useNewKey() {
    const key = { name: "Brief", user_id: oneOf(population.agents).user_id };
    const { key_id, api_key } = await site.post<{ key_id: string; api_key: string }>("/keys", key);
    await succeeds(restClient(url, api_key)("GET /me"));
    await asOwner(`DELETE /keys/${key_id}`);
  }

  const handshake = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "soak", version: "1" } };
  const everyone = { scope: "organization", days: 90 };
  const pages = pagePaths.filter((path) => !path.includes("["));
  const anyRule = () => `PUT /users/${oneOf(population.agents).user_id}/tools/${anyTool()}`;
  return [
    ["Read over MCP", 3682, () => overMcp("execute_tool", { ...anyCall("up_echo"), session_id: randomUUID() })],
    [
      "Read over REST",
      1000,
      () => succeeds(restClient(url, anyKey())("POST /tools/call/up_echo", { arguments: { message: "hello" } })),
    ],
    ["Call of any tool", 2000, () => overMcp("execute_tool", anyCall(anyTool()), ["", ...refusals])],
    [
      "Write with a request_id",
      1000,
      () => overMcp("execute_tool", { ...anyCall("up_record"), request_id: randomUUID() }),
    ],
    ["Search", 700, () => overMcp("search_tools", { query: anyWords() })],
    ["Schema", 300, () => overMcp("get_tool_schema", { tool_name: anyTool() }, ["", "TOOL_NOT_FOUND", ...refusals])],
    [
      "Batch of five",
      200,
      () => overMcp("batch_execute_tools", { calls: Array.from({ length: 5 }, () => anyCall("up_echo")) }),
    ],
    ["Invalid arguments", 300, () => overMcp("execute_tool", { tool_name: "up_echo" }, ["INVALID_ARGUMENTS"])],
    ["Unknown tool", 100, () => overMcp("execute_tool", anyCall(`${anyTool()}x`), ["TOOL_NOT_FOUND"])],
    [
      "Wrong key",
      100,
      async () =>
        expectOneOf(["UNAUTHENTICATED", "RATE_LIMITED"], (await restClient(url, randomUUID())("GET /me")).body),
    ],
    ["Client that vanishes", 200, vanish],
    [
      "Client that connects",
      100,
      () => succeeds(postMcp(url, anyKey(), { jsonrpc: "2.0", id: 1, method: "initialize", params: handshake })),
    ],
    ["Skills", 100, () => overMcp("list_skills", { query: anyWords() })],
    ["Page", 100, () => loadPage(url + oneOf(pages), cookie)],
    ["Log search", 50, () => inDashboard("search_tool_logs", { ...everyone, tool_names: [anyTool()] })],
    ["Usage", 18, () => inDashboard("get_tool_usage", { ...everyone, group_by: oneOf(["tool", "member", "day"]) })],
    ["Rule change", 20, () => asOwner(anyRule(), { enabled: random() < 0.5 })],
    ["New key, used and revoked", 5, useNewKey],
    ["Tool's settings", 5, () => asOwner(`PATCH /tools/${anyTool()}/settings`, { tips: anyWords() })],
    [
      "Large result",
      20,
      () =>
        overMcp("execute_tool", { tool_name: anyTool(), arguments: { message: `${Math.round(anyBytes())} bytes` } }, [
          "",
          ...refusals,
        ]),
    ],
  ];
}
