import { execFileSync, spawn } from "node:child_process";
import { open, realpath, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connectMcp } from "@/test/support/clients";
import { serverLog, temporaryFolder } from "@/test/support/processes";
import { startScene } from "@/test/support/scene";

const scene = await startScene();
const agent = await scene.addAgent({ require_confirmation: false });
const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, 15_000);
const resolve = createRequire(import.meta.url).resolve;
const argsOf = (server: string, ...args: string[]) => [
  ...["--import", resolve("../../../test/support/confine-server.js")],
  ...[resolve(`@modelcontextprotocol/server-${server}/dist/index.js`), ...args],
];

async function addService(name: string, source: object) {
  const added = await scene.created("POST /services", { name, default_access: "everyone", ...source });
  expect(added.warnings).toEqual([]);
  onTestFinished(async () => void (await scene.admin(`DELETE /services/${name}`)));
  return async (tool: string, args: object = {}) => (await agent.run(`${name}_${tool}`, args)).body;
}

/** Answers its source, and how to bring it back if the gateway doesn't. */
async function startEverything(transport: string, log: Awaited<ReturnType<typeof serverLog>>) {
  const [args, env] = [argsOf("everything", transport), { LOG_FILE: log.file }];
  if (transport === "stdio") return { source: { kind: "stdio", command: "node", args, env } };
  const ports = () => log.entries().flatMap((entry) => entry.port ?? []);
  const start = async (port: number) => {
    const before = ports().length;
    const child = spawn(process.execPath, args, { env: { ...env, PORT: String(port) } as never, stdio: "ignore" });
    onTestFinished(() => void child.kill("SIGKILL"));
    await eventually(() => expect(ports()).toHaveLength(before + 1));
    return ports().at(-1);
  };
  const port = await start(0);
  const url = `http://127.0.0.1:${port}/${transport === "sse" ? "sse" : "mcp"}`;
  return { source: { kind: "mcp", url, allow_private_network: true }, restart: () => start(port) };
}

describe.each([
  ["stdio", "2025", "was ended by SIGKILL"],
  ["sse", "2026", "Got no complete answer"],
  ["streamableHttp", "2025", "Got no complete answer"],
])("server-everything over %s", (transport, revision, cause) => {
  test("gives every kind of content and its progress, and recovers from being killed in mid-call", async () => {
    const log = await serverLog();
    const { source, restart } = await startEverything(transport, log);
    const call = await addService("all", source);
    expect((await call("echo", { message: "東京" })).result).toBe("Echo: 東京");
    expect((await call("get_structured_content", { location: "Chicago" })).result).toHaveProperty("temperature");
    const attachmentOf = async (tool: string, args = {}) => (await call(tool, args)).attachments[0];
    expect(await attachmentOf("get_tiny_image")).toMatchObject({ type: "image", mimeType: "image/png" });
    expect(await attachmentOf("get_resource_links", { count: 1 })).toMatchObject({ type: "resource_link" });
    expect(await attachmentOf("get_resource_reference", { resourceType: "Blob" })).toHaveProperty("resource.blob");

    const { client } = await connectMcp(scene.url, agent.api_key, { revision });
    onTestFinished(() => client.close());
    const onprogress = vi.fn().mockImplementationOnce(() => process.kill(log.started().at(-1) as number, "SIGKILL"));
    const long = { tool_name: "all_trigger_long_running_operation", arguments: { duration: 50, steps: 500 } };
    const { content } = await client.callTool({ name: "execute_tool", arguments: long }, { onprogress });
    expect(onprogress).toHaveBeenCalledWith({ progress: 1, total: 500 });
    const { error } = JSON.parse((content[0] as { text: string }).text);
    expect(error).toMatchObject({ code: "UPSTREAM_ERROR", message: expect.stringContaining(cause) });

    await restart?.();
    expect((await call("echo", { message: "back" })).result).toBe("Echo: back");
  });
});

test("server-filesystem works over stdio, and recovers from being killed in mid-call", async () => {
  const [log, folder] = [await serverLog(), await realpath(await temporaryFolder())];
  const program = { command: "node", args: argsOf("filesystem", folder), env: { LOG_FILE: log.file } };
  const call = await addService("files", program);
  const [path, sound, pipe] = ["note.txt", "sound.wav", "pipe"].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  expect((await call("write_file", { path, content: "Rye\n" })).result.content).toContain(path);
  await writeFile(sound, Buffer.from("fffe0080", "hex"));
  expect((await call("read_media_file", { path: sound })).attachments).toEqual([
    { type: "audio", data: "//4AgA==", mimeType: "audio/wav" },
  ]);
  expect((await call("read_text_file", { path: log.file })).error.message).toContain("Access denied");

  execFileSync("mkfifo", [pipe]);
  const reading = call("read_text_file", { path: pipe });
  // This opens once the server is reading.
  const writer = await open(pipe, "w");
  process.kill(log.started().at(-1) as number, "SIGKILL");
  expect((await reading).error.message).toMatch(/was ended by SIGKILL[^]*running on stdio/);
  await writer.close();
  expect((await call("read_text_file", { path })).result).toEqual({ content: "Rye\n" });
});
