import { describe, expect, test } from "vitest";
import { connectMcp } from "@/test/support/clients";
import { textResult } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const { url, admin, created, addService, addAgent, addPerson, readLog } = await startScene();

const mark = "[REDACTED]";
const githubToken = ["ghp", "aB3dE6gH9jK2".repeat(3)].join("_");
// No rule would know it for a secret.
const minted = "fresh-plain-value";
const json = (value) => textResult(JSON.stringify(value));

const tools = [
  { name: "say", readOnly: true },
  { name: "many", readOnly: true, run: () => json([...Array(40_000).fill({ id: 1 }), { password: "hunter2" }]) },
  { name: "fail", readOnly: true, run: () => ({ ...textResult(`Can't use ${githubToken}`), isError: true }) },
  { name: "mint", run: () => json({ made: { id: minted }, note: `Keep ${minted} safe` }) },
  { name: "whoami", readOnly: true, run: (_, { headers }) => json({ made: { id: headers.authorization?.slice(7) } }) },
];
const addVault = (service = {}) => addService(service, { tools });
const settle = (tool, settings, as = admin) => as(`PATCH /tools/${tool}/settings`, settings);

async function callerOver(channel, agent) {
  const { api_key, rest } = agent ?? (await addAgent({ require_confirmation: false }));
  const { call } = await connectMcp(url, api_key);
  const run = async (tool_name, args = {}, more = {}) =>
    channel === "MCP"
      ? call("execute_tool", { tool_name, arguments: args, ...more })
      : (await rest(`POST /tools/call/${tool_name}`, { arguments: args, ...more })).body;
  return { run, call };
}

describe.each(["MCP", "REST"])("over %s", (channel) => {
  test("secrets are masked in the result, its copy and its record, and a cursor is not", async () => {
    const [{ name }, { run, call }] = [await addVault(), await callerOver(channel)];
    const sent = {
      rows: [{ config: '{"password": "hunter2"}', note: `use ${githubToken}` }],
      next_page_token: "aB3dE6gH9jK2mN5p",
    };
    const masked = { ...sent, rows: [{ config: `{"password": "${mark}"}`, note: `use ${mark}` }] };
    const { result, redaction, execution_id } = await run(`${name}_say`, sent);
    expect(result).toEqual(masked);
    expect(redaction).toMatchObject({
      count: 2,
      fields: [
        { path: "rows[0].config", key: "password", rule: "field_name" },
        { path: "rows[0].note", key: "note", rule: "github_token" },
      ],
    });
    expect((await call("fetch_result", { execution_id, path: redaction.fields[1].path })).result).toBe(`use ${mark}`);
    const { payload } = await readLog(execution_id);
    expect([payload.request.value, payload.response.value]).toEqual([masked, masked]);
  });

  test("so they are in a large result and in an error", async () => {
    const [{ name }, { run, call }] = [await addVault(), await callerOver(channel)];
    const { execution_id, redaction } = await run(`${name}_many`);
    expect((await call("fetch_result", { execution_id, path: redaction.fields[0].path })).result).toBe(mark);
    const failure = await run(`${name}_fail`);
    expect(failure.error.message).toContain(`Can't use ${mark}`);
    expect(JSON.stringify([failure, await readLog(failure.execution_id)])).not.toContain(githubToken);
  });

  test("an exempt path reaches the caller, but not the log, and never holds the service's credential", async () => {
    const { name } = await addVault({ auth: { type: "bearer", token: "the-shared-token" } });
    const { run, call } = await callerOver(channel);
    await settle(`${name}_say`, { redaction_exempt_paths: [" files[].url "] });
    await settle(`${name}_whoami`, { redaction_exempt_paths: ["*"] });
    const files = [{ url: "https://example.com/a?token=aB3dE6gH9j" }];
    const { result, execution_id } = await run(`${name}_say`, { files, password: "hunter2" });
    expect(result).toEqual({ files, password: mark });
    expect((await call("fetch_result", { execution_id })).result).toEqual(result);
    expect(JSON.stringify(await readLog(execution_id))).not.toContain("aB3dE6gH9j");
    expect((await run(`${name}_whoami`)).result).toEqual({ made: { id: mark } });
    expect(JSON.stringify((await created("GET /changes?type=tool")).changes)).toContain("files[].url");
  });

  test("a minted credential becomes the caller's connection, and replaces none", async () => {
    const [vault, target, { run }] = [await addVault(), await addVault(), await callerOver(channel)];
    await settle(`${vault.name}_mint`, { capture_credential: { path: "made.id", service: target.name } });
    const { result, redaction, execution_id } = await run(`${vault.name}_mint`);
    expect(result).toEqual({ made: { id: mark }, note: `Keep ${mark} safe` });
    expect(redaction).toMatchObject({ count: 2, stored_credentials: [{ path: "made.id", service: target.name }] });
    await run(`${target.name}_say`);
    await (await callerOver(channel)).run(`${target.name}_say`);
    expect(target.upstream.calls.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${minted}`, undefined]);
    expect(JSON.stringify([redaction, await readLog(execution_id), await created("GET /changes")])).not.toContain(
      minted,
    );

    const [second] = (await run(`${vault.name}_mint`)).redaction.stored_credentials;
    expect(second.message).toContain("connection_id");
    expect((await run(`${target.name}_say`)).error.details.connections.map((one) => one.connection_id).sort()).toEqual(
      [redaction.stored_credentials[0].connection_id, second.connection_id].sort(),
    );
  });

  test("when it can't be captured it stays masked, and the result says why", async () => {
    const vault = await addVault({ auth: { type: "bearer", token: "the-shared-token" } });
    const [hidden, moved, elsewhere] = [
      await addVault({ default_access: "admins" }),
      await addVault(),
      await addVault(),
    ];
    const { run } = await callerOver(channel);
    async function whyNot(action, capture_credential, meanwhile = async () => {}) {
      expect((await settle(`${vault.name}_${action}`, { capture_credential })).status).toBe(200);
      await meanwhile();
      const answer = await run(`${vault.name}_${action}`);
      expect(answer.status).toBe("success");
      expect(answer.redaction.stored_credentials).toBeUndefined();
      if (capture_credential.path === "made.id") expect(JSON.stringify(answer)).not.toMatch(/fresh-plain|the-shared/);
      return answer.redaction.capture_error.message;
    }
    const to = ({ name }) => ({ path: "made.id", service: name });

    expect(await whyNot("mint", to(hidden))).toContain(`no service named \`${hidden.name}\``);
    expect(await whyNot("mint", { ...to(vault), path: "made.key" })).toContain("no credential at `made.key`");
    expect(await whyNot("whoami", to(vault))).toContain("the credential that this call was made with");
    const move = () =>
      created(`PUT /services/${moved.name}/source`, { url: elsewhere.upstream.url, allow_private_network: true });
    expect(await whyNot("mint", to(moved), move)).toContain("has moved");
    const share = () => created(`PUT /services/${elsewhere.name}/connection-rule`, { rule: "shared" });
    expect(await whyNot("mint", to(elsewhere), share)).toMatch(/shared/);
  });
});

test("only an owner can send minted credentials to another service", async () => {
  const [vault, other, { rest }] = [await addVault(), await addVault(), await addPerson({ role: "admin" })];
  const capture = async (service, more = {}, as = rest) =>
    (await settle(`${vault.name}_mint`, { capture_credential: { path: "made.id", service, ...more } }, as)).body;
  expect((await capture(other.name, { origin: other.upstream.origin })).error.details.reason).toBe("escalation");
  expect((await capture(vault.name)).error).toBeUndefined();
  expect((await capture("nowhere", {}, admin)).error.code).toBe("NOT_FOUND");

  const { settings } = await capture(other.name, {}, admin);
  expect(settings.capture_credential.origin).toBe(other.upstream.origin);
  expect((await capture(other.name, { origin: "https://example.com" })).settings).toEqual(settings);
  expect((await capture(other.name, { path: "note" })).error.details.reason).toBe("escalation");
});
