import { expect, onTestFinished, test, vi } from "vitest";
import { maxInlineBytes } from "@/server/providers/payload";
import { startGateway } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { textResult } from "@/test/support/mcp-upstream";
import { sceneOf, startScene } from "@/test/support/scene";

// Loaded into each of the server's threads. A job's `fields` tell its worker to die or to dawdle.
const saboteur = `import { parentPort } from "node:worker_threads";
const on = parentPort?.on.bind(parentPort);
if (on) parentPort.on = (event, listener) => on(event, (job) => {
  const [order] = job?.terms?.fields ?? [];
  if (order === "die") process.exit(1);
  if (order !== "dawdle") return listener(job);
  console.log("A worker dawdles.");
  setTimeout(listener, 1000, job);
});`;
const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(saboteur)}` };
const { gateway, addService, addAgent, admin, created, readLog } = await startScene({ env });

const text = "x".repeat(maxInlineBytes);
const run = () => textResult(JSON.stringify({ text, dawdle: 1 }));
const tools = [
  { name: "read", readOnly: true, run },
  { name: "write", run },
];
await addService({ name: "big" }, { tools });
const agent = await addAgent({ require_confirmation: false });

test("a worker that dies fails its own call, which says that the tool ran", async () => {
  const [write, read] = await Promise.all([agent.run("big_write", {}, { fields: ["die"] }), agent.run("big_read")]);
  expect(write.body.error).toMatchObject({
    code: "INTERNAL_ERROR",
    message: expect.stringContaining("The tool ran"),
    retryable: false,
    details: { effect_unknown: true },
  });
  expect((await readLog(write.body.execution_id)).log.status).toBe("failed");
  expect([read.body.status, (await agent.run("big_read")).body.status]).toEqual(["success", "success"]);
});

test("a built-in's large result is masked and kept, and writing it back needs a yes", async () => {
  const file = (password) => `${text}\nDB_PASSWORD=${password}\n`;
  const content = Buffer.from(file("hunter2")).toString("base64");
  const github = await startLocalServer((_request, response) =>
    response
      .setHeader("content-type", "application/json")
      .end(JSON.stringify({ type: "file", sha: "b1", encoding: "base64", content })),
  );
  onTestFinished(() => github.stop());
  const auth = { type: "bearer", token: "stand-in-token-0123456789" };
  await created("PUT /services/github/source", { url: github.origin, allow_private_network: true, auth });
  const call = async (action, args, more) => {
    const input = { arguments: { owner: "acme", repo: "shop", path: ".env", ...args }, ...more };
    return (await admin(`POST /tools/call/github_${action}`, input)).body;
  };

  const { execution_id } = await call("get_file");
  const { result } = (await admin(`GET /tools/executions/${execution_id}/result?max_response_chars=500000`)).body;
  expect(result.text === file("[REDACTED]")).toBe(true);

  const edit = { branch: "main", message: "Edit", sha: "b1", content: `${result.text}API_KEY=abc123` };
  const { error } = await call("write_file", edit);
  expect([error.code, error.details.reason]).toEqual(["CONFIRMATION_REQUIRED", "masked_text"]);
  expect(error.details.arguments.content.slice(-18)).toBe("API_KEY=[REDACTED]");
  expect(github.requests.filter(({ method }) => method === "PUT")).toEqual([]);
  expect((await call("write_file", edit, { confirm_token: error.details.confirm_token })).status).toBe("success");
});

test("a stop waits for the work in the pool, and its copy outlasts the restart", async () => {
  const answering = admin("POST /tools/call/big_read", { fields: ["dawdle"] });
  await vi.waitFor(() => expect(gateway.output()).toContain("A worker dawdles."), { timeout: 10_000, interval: 10 });
  expect(await gateway.kill()).toBe(0);
  const { result, execution_id } = (await answering).body;
  expect(result).toEqual({ dawdle: 1 });

  const restarted = await startGateway({ storage: gateway.storage });
  const fetched = await sceneOf(restarted).admin(
    `GET /tools/executions/${execution_id}/result?max_response_chars=99999`,
  );
  await restarted.stop();
  expect(fetched.body.result.text === text).toBe(true);
});
