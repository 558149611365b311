import { realpath, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { expect, onTestFinished, test, vi } from "vitest";
import { limits } from "@/server/platform/limits";
import { startGateway } from "@/test/support/gateway";
import { serverLog, stdioServer, temporaryFolder } from "@/test/support/processes";
import { sceneOf, startScene } from "@/test/support/scene";

const scene = await startScene({ env: { GATEWAY_ONLY: "not for children" } });
const { admin, created } = scene;
const eventually = (check: () => unknown) => vi.waitFor(check, 15_000);
const token = "sk-live-4f9Zq81LmB72xTe0";
let count = 0;

async function addProgram(fields: { env?: object; [name: string]: unknown } = {}, on = scene) {
  const log = await serverLog();
  const name = `local${++count}`;
  const program = { command: "node", args: [stdioServer], ...fields, env: { LOG_FILE: log.file, ...fields.env } };
  await on.created("POST /services", { name, kind: "stdio", default_access: "everyone", ...program });
  const { run } = await on.addAgent({ require_confirmation: false });
  const call = async (tool: string, args = {}, more = {}) => (await run(`${name}_${tool}`, args, more)).body;
  return { name, log, call };
}

/** A script that starts a second process, around a server that ignores both a closed stdin and SIGTERM. */
const script = `(trap "" TERM; exec sleep 60) & echo "{\\"started\\":$!}" >> "$LOG_FILE"; node "$0" --stubborn; exit`;
const stubborn = { command: "sh", args: ["-c", script, stdioServer] };

test("a server gets its arguments as they are, and only the environment that it was given", async () => {
  const cwd = await realpath(await temporaryFolder());
  const args = ["$HOME; echo `id` *", "", "--token", "hunter2", `--header=Authorization: Bearer ${token}`];
  const env = { API_TOKEN: "open sesame", RETRIES: 3, NODE_ENV: "production" };
  const { name, call } = await addProgram({ args: [stdioServer, ...args], cwd, env });
  const { result, execution_id } = await call("describe");
  expect(result).toMatchObject({
    cwd,
    args: [args[0], "", "--token", "[REDACTED]", "--header=Authorization: Bearer [REDACTED]"],
    env: { HOME: homedir(), API_TOKEN: "[REDACTED]", RETRIES: "3", NODE_ENV: "production" },
  });
  expect(Object.keys(result.env).sort()).toEqual(["HOME", "LOG_FILE", "PATH", ...Object.keys(env)].sort());

  const details = await admin(`GET /services/${name}`);
  expect(details.body).toMatchObject({
    ...{ kind: "stdio", command: "node", cwd, env_names: ["LOG_FILE", ...Object.keys(env)] },
    args: [stdioServer, args[0], "", "--token", "…", "--header=Authorization: Bearer …"],
  });
  const found = await admin("GET /tools/search?query=describe");
  expect(found.text).toContain("Signs in with [REDACTED]");
  const shown = [details.body, await scene.readLog(execution_id), (await admin("GET /changes")).body];
  expect(JSON.stringify(shown) + scene.gateway.output()).not.toMatch(/hunter2|open sesame|4f9Zq81/);
});

test("only the operator can add a program or change one", async () => {
  const { name, log } = await addProgram();
  const { rest } = await scene.addPerson({ role: "owner" });
  const program = { command: "node", args: [stdioServer], env: { LOG_FILE: log.file } };
  const refused = [
    await rest("POST /services", { name: "mine", kind: "stdio", ...program }),
    await rest("POST /services", { name: "mine", kind: "stdio", dry_run: true, ...program }),
    await rest(`PUT /services/${name}/source`, { env: { ...program.env, NODE_OPTIONS: "" } }),
    await rest(`PUT /services/${name}/source`, {}),
    await rest("POST /services", { name: "mine", ...program }),
  ];
  expect(refused.map(({ status }) => status)).toEqual(Array(5).fill(403));
  expect(log.started()).toHaveLength(1);
});

test.each([
  [{ command: "no-such-program" }, "Give its full path"],
  [{ command: "node server.js" }, "give its arguments as `args`"],
  [{ command: stdioServer }, "not an executable file"],
  [{ command: "node", cwd: "/no/such/folder" }, "/no/such/folder does not exist"],
  [{ command: "node", cwd: "servers" }, "absolute path"],
  [{ command: "node", args: ["/no/such/server.js"] }, /exited with code 1[^]*Cannot find module/],
  [{ command: "echo", args: ["Usage: serve FOLDER"] }, /exited with code 0[^]*Usage: serve FOLDER/],
  [{ command: "node", args: ["--token", "…"] }, "stands for a hidden value"],
  [{ command: "node", auth: { type: "bearer", token } }, "Give its secrets in `env`"],
  [{ command: "node", kind: "mcp" }, 'only for the kind "stdio"'],
  [{}, "is required: the program"],
])("%j is refused with its cause", async (fields, cause) => {
  const { body } = await admin("POST /services", { name: "refused", kind: "stdio", ...fields });
  expect(body.error.message).toMatch(cause);
});

test("junk on stdout is skipped, and a reply past a limit fails only what it must", async () => {
  const { call, log } = await addProgram();
  expect((await call("noisy")).result).toBe("heard");
  expect((await call("nested")).error.message).toContain("nested more than 128");
  expect(log.started()).toHaveLength(2);
  const large = await call("large", { bytes: limits.upstreamReplyBytes - 200 });
  expect(large.success).toBe(true);
  expect((await call("large", { bytes: limits.upstreamReplyBytes })).error.code).toBe("TOO_LARGE");
  expect((await call("noisy")).result).toBe("heard");
});

test("a crash shows the masked end of stderr, and a server that keeps failing is left alone for a while", async () => {
  const { call, log } = await addProgram({ env: { API_TOKEN: token } });
  // The cut would fall inside the token.
  const { error } = await call("crash", { stderr: `${"early ".repeat(9000)}TOKEN ${"x".repeat(1979)} panic` });
  expect(error).toMatchObject({ code: "UPSTREAM_ERROR", details: { effect_unknown: true } });
  expect(error.message).toMatch(/exited with code 3[^]{0,40}\[REDACTED\] x+ panic/);

  await writeFile(`${log.file}.broken`, "");
  const failures: any[] = [];
  await eventually(async () => {
    failures.push((await call("describe")).error);
    expect(failures.at(-1).details.retry_after_seconds).toBeGreaterThan(1);
  });
  expect(failures.at(-1)).toMatchObject({ retryable: true, message: expect.stringContaining("The database is gone.") });
  // Beside the import and the crash, only the calls that were not told to come back have started it.
  expect(log.started()).toHaveLength(2 + failures.filter(({ details }) => !details.retry_after_seconds).length);
  await rm(`${log.file}.broken`);
  await eventually(async () => expect((await call("describe")).success).toBe(true));
});

test("a call that times out is cancelled and not sent again, and the process stays", async () => {
  const { call, log } = await addProgram();
  const { pid } = (await call("describe")).result;
  expect((await call("hang", {}, { timeout_seconds: 0.1 })).error.code).toBe("UPSTREAM_TIMEOUT");
  expect((await call("describe")).result.pid).toBe(pid);
  const [hang, cancel] = log.entries().slice(-3);
  expect(hang.params.name).toBe("hang");
  expect(cancel).toMatchObject({ method: "notifications/cancelled", params: { requestId: hang.id } });
});

test("a slow start goes on after its first caller has given up", async () => {
  const gated = `while [ -e "$LOG_FILE.slow" ]; do echo Installing >&2; sleep 0.05; done; exec node "$0"`;
  const { call, log } = await addProgram({ command: "sh", args: ["-c", gated, stdioServer] });
  await writeFile(`${log.file}.slow`, "");
  await eventually(async () => {
    const { error } = await call("describe", {}, { timeout_seconds: 0.1 });
    expect(error).toMatchObject({ code: "UPSTREAM_TIMEOUT", details: { sent: false } });
    expect(error.message).toContain("Installing");
  });
  await rm(`${log.file}.slow`);
  await eventually(() => expect(log.running()).toHaveLength(1));
  expect((await call("describe")).result.pid).toBe(log.started()[1]);
});

test("an announced tool waits for review", async () => {
  const { name, call } = await addProgram();
  await call("grow");
  await eventually(async () => expect((await admin(`GET /services/${name}`)).body.pending_change_count).toBe(1));
});

test("ten edits leave one copy, and a new command line keeps the environment", async () => {
  const { name, call, log } = await addProgram();
  for (let edit = 0; edit < 10; edit++) {
    await Promise.all([call("describe"), created(`PATCH /services/${name}`, { display_name: `Edit ${edit}` })]);
  }
  await created(`PUT /services/${name}/source`, { args: [stdioServer, "--new"] });
  const { pid, args } = (await call("describe")).result;
  expect(args).toEqual(["--new"]);
  await eventually(() => expect(log.running()).toEqual([pid]));
});

test("the whole process group ends when its service is disabled, edited or deleted", async () => {
  const changes = [["PATCH", { enabled: false }], ["PATCH", { display_name: "New" }], ["DELETE"]] as const;
  const check = async ([method, body]: (typeof changes)[number]) => {
    const { name, call, log } = await addProgram(stubborn);
    // Its announcement is still waiting when the service is disabled.
    await call("grow");
    const group = log.running();
    expect(group).toHaveLength(2);
    expect((await admin(`${method} /services/${name}`, body)).status).toBe(200);
    await eventually(() => expect(log.running().filter((pid) => group.includes(pid))).toEqual([]));
    if (!body || "enabled" in body) expect(log.running()).toEqual([]);
    else await admin(`DELETE /services/${name}`);
  };
  await Promise.all(changes.map(check));
});

test("the whole process group ends with the gateway, even one that is killed", async () => {
  const check = async (signal: NodeJS.Signals) => {
    const gateway = await startGateway();
    onTestFinished(() => gateway.stop());
    const { call, log } = await addProgram(stubborn, sceneOf(gateway));
    await call("describe");
    expect(log.running()).toHaveLength(2);
    await gateway.kill(signal);
    await eventually(() => expect(log.running()).toEqual([]));
  };
  await Promise.all([check("SIGTERM"), check("SIGKILL")]);
});
