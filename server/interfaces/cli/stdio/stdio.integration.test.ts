import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { currentRevision, metaKeys } from "@/server/platform/mcp-protocol";
import { commandLine, toolgateBin } from "@/test/support/cli";
import { connectMcp } from "@/test/support/clients";
import { startLocalServer } from "@/test/support/local-server";
import { noteTools, textResult, writeEvent } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const { url, created, addService, addAgent, readLog } = await startScene();
const agent = await addAgent();
const hangUps = vi.fn();
const slowTool = {
  name: "slow",
  readOnly: true,
  run(_args, { body }, response) {
    const { progressToken } = JSON.parse(body).params._meta;
    writeEvent(response, { method: "notifications/progress", params: { progressToken, progress: 1, total: 2 } });
    response.on("close", hangUps);
  },
};
const anyTool = { name: "any", readOnly: true };
const { upstream } = await addService({ name: "notes" }, { tools: [...noteTools, slowTool, anyTool] });
await addService({ name: "closed", default_access: "admins" });

const bodyOf = ({ content }) => JSON.parse(content[0].text);
const request = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params });
const execute = (id, tool_name, args) =>
  request(id, "tools/call", { name: "execute_tool", arguments: { tool_name, arguments: args } });
const messagesIn = (stdout) => stdout.split("\n").slice(0, -1).map(JSON.parse);

/** Sends a line and answers the next one. */
function converse({ child, output }) {
  return async (line) => {
    const count = messagesIn(output().stdout).length;
    child.stdin.write(`${line}\n`);
    return vi.waitUntil(() => messagesIn(output().stdout)[count], 10_000);
  };
}

test("the Inspector runs a tool", async () => {
  const { env } = await commandLine({ url, apiKey: agent.api_key });
  // It looks for its own package.json one folder above where it runs.
  const cwd = join(import.meta.dirname, "../../../../node_modules/@modelcontextprotocol/inspector-cli/build");
  const call = ["--method", "tools/call", "--tool-name", "execute_tool"];
  const args = ["--tool-arg", "tool_name=notes_echo", "--tool-arg", 'arguments={"message":"hi"}'];
  const words = ["cli.js", "--cli", process.execPath, toolgateBin, "stdio", ...call, ...args];
  const { stdout } = await promisify(execFile)(process.execPath, words, { cwd, env });
  expect(bodyOf(JSON.parse(stdout))).toMatchObject({ status: "success", result: { message: "hi" } });
});

describe.each(["2025", "2026"])("the official client of %s", (revision) => {
  async function connect(flags, askUser) {
    const { env } = await commandLine({ url, apiKey: agent.api_key });
    const client = new Client(
      { name: "desk", version: "2" },
      { ...(revision === "2026" && { versionNegotiation: { mode: "auto" } }), capabilities: { elicitation: {} } },
    );
    client.setRequestHandler("elicitation/create", askUser ?? (() => ({ action: "decline" })));
    onTestFinished(() => client.close());
    const args = [toolgateBin, "stdio", ...flags];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
    return { client, call: async (name, args) => bodyOf(await client.callTool({ name, arguments: args })) };
  }

  test("gets the remote route's tools, rules and confirmations", async () => {
    const askUser = vi.fn(() => ({ action: "accept" }));
    const { client, call } = await connect(["--tools", "core", "--expose", "notes", "--prefix", "tg"], askUser);
    const remote = await connectMcp(url, agent.api_key, { revision, query: "?tools=core&expose=notes&prefix=tg" });
    expect(client.getNegotiatedProtocolVersion().slice(0, 4)).toBe(revision);
    expect(await client.listTools()).toEqual(await remote.client.listTools());
    expect((await client.readResource({ uri: "context://current" })).contents).toHaveLength(1);
    await expect(call("no such tööl")).rejects.toMatchObject({ code: -32602 });

    const { error, execution_id } = await call("tg_execute_tool", { tool_name: "closed_list" });
    expect(error.code).toBe("PERMISSION_DENIED");
    expect((await readLog(execution_id)).log).toMatchObject({ channel: "mcp", client: "desk/2" });
    const { status } = await call("notes_create", { text: "Hello" });
    const expected = revision === "2026" ? ["success", 1] : ["confirmation_required", 0];
    expect([status, askUser.mock.calls.length]).toEqual(expected);
  });

  test("hears progress, is served meanwhile, and cancels", async () => {
    const { client, call } = await connect(["--expose", "notes"]);
    const [cancel, onprogress] = [new AbortController(), vi.fn()];
    hangUps.mockClear();
    const calling = client.callTool({ name: "notes_slow" }, { signal: cancel.signal, onprogress });
    await vi.waitFor(() => expect(onprogress).toHaveBeenCalledWith({ progress: 1, total: 2 }), 10_000);
    expect((await call("notes_echo", { message: "meanwhile" })).success).toBe(true);
    cancel.abort();
    await expect(calling).rejects.toThrow();
    await vi.waitFor(() => expect(hangUps).toHaveBeenCalled(), 10_000);
  });
});

test("it answers every line, keeps numbers' digits, and ends with its input once calls are done", async () => {
  const cli = await commandLine({ url, apiKey: agent.api_key });
  const _meta = { [metaKeys.protocolVersion]: currentRevision, [metaKeys.clientCapabilities]: {} };
  const deep = "[".repeat(100_000) + "]".repeat(100_000);
  const lines = [
    `\ufeff${execute("wait", "notes_wait", { ms: 300 })}\r`,
    execute("exact", "notes_any", { n: "N", text: "a\u2028b" }).replace('"N"', "[9007199254740993,1.10]"),
    "",
    "{oops",
    "7",
    `{"jsonrpc":"2.0","id":${deep},"method":"ping"}`,
    `{"method":"notifications/cancelled","params":{"requestId":${deep}}}`,
    "{}",
    request(undefined, "notifications/initialized"),
    `[${request("first", "ping")},${request("deep", "ping", "D").replace('"D"', deep)},${request("second", "ping")}]`,
    execute("large", "notes_any", { text: "x".repeat(10 * 1024 * 1024) }),
    JSON.stringify({ id: "no version", method: "ping" }),
    request("listen", "subscriptions/listen", { _meta, notifications: { toolsListChanged: true } }),
    request("unended", "ping"),
  ];
  const { code, stdout } = await cli.run(["stdio"], { stdin: lines.join("\n") });
  const messages = messagesIn(stdout);
  const answerTo = (id) => messages.flat().find((message) => message.id === id);
  expect(code).toBe(0);
  expect(bodyOf(answerTo("wait").result).result).toBe("waited");
  expect(answerTo("exact").result.content[0].text).toContain("[9007199254740993,1.10]");
  expect(upstream.calls.map(({ body }) => body).join()).toContain('[9007199254740993,1.10],"text":"a\u2028b"');
  expect(messages.filter(({ id }) => id === null).map(({ error }) => error.code)).toEqual([
    -32700, -32600, -32600, -32600,
  ]);
  expect(messages.find(Array.isArray).map(({ id }) => id)).toEqual(["first", "deep", "second"]);
  expect(answerTo("large").error.message).toContain("10 MB");
  expect(answerTo("no version").error.code).toBe(-32600);
  expect(answerTo("unended").result).toEqual({});
});

test("a mistyped group is an error that names the real ones", async () => {
  const cli = await commandLine({ url, apiKey: agent.api_key });
  const { stdout, stderr } = await cli.run(["stdio", "--tools", "skils"], { stdin: request(1, "tools/list") });
  expect(messagesIn(stdout)).toMatchObject([{ id: 1, error: { code: -32602 } }]);
  expect(stderr).toContain("must be one of core, skills");
});

test("it says when to sign in, and takes up each new sign-in", async () => {
  // It learns the address from the first login too.
  const cli = await commandLine();
  const send = converse(cli.start(["stdio"]));
  const signIn = ({ api_key }) => cli.run(["login", url, "--with-key"], { stdin: api_key });
  expect((await send(request(1, "ping"))).error.message).toContain("Run `toolgate login`");

  const first = await addAgent();
  await signIn(first);
  expect(await send(request(2, "ping"))).toMatchObject({ result: {} });
  await created(`DELETE /keys/${first.key_id}`);
  expect((await send(request(3, "ping"))).error).toMatchObject({
    message: expect.stringContaining("toolgate login"),
    data: { error: { code: "UNAUTHENTICATED" } },
  });
  await signIn(agent);
  expect(await send(request(4, "ping"))).toMatchObject({ result: {} });
});

test("a gateway that breaks off or is down is an error, and each request is tried afresh", async () => {
  const replies = [
    (response) => response.writeHead(502).end("<h1>Bad gateway</h1>"),
    (response) => writeEvent(response).end(),
    // The stream breaks, but only after the answer.
    (response) => writeEvent(response, { id: 3, result: textResult("back") }).write("\n", () => response.socket.end()),
  ];
  const server = await startLocalServer((_request, response) =>
    replies.shift()(response.setHeader("connection", "close")),
  );
  onTestFinished(() => server.stop());
  const send = converse((await commandLine({ url: server.origin, apiKey: agent.api_key })).start(["stdio"]));
  expect((await send(request(1, "ping"))).error.message).toContain("HTTP 502");
  expect((await send(request(2, "ping"))).error.message).toContain("may have been carried out");
  expect((await send(request(3, "ping"))).result).toEqual(textResult("back"));
  await server.stop();
  expect((await send(request(4, "ping"))).error.message).toMatch(/Can't reach Toolgate .* `toolgate serve`/);
});
