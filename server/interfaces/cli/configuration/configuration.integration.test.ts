import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandLine } from "@/test/support/cli";
import { operator } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";

const [source, target] = await Promise.all([startScene(), startScene()]);
const token = "a-token-81LmB72xTe0";
const { name, upstream } = await source.addService({ auth: { type: "bearer", token } });
const agent = await source.addAgent();
await source.created(`PUT /users/${agent.user_id}/tools/${name}_create`, { enabled: false });

test("export, then apply to an empty instance, with the secret from the environment", async () => {
  const cli = await commandLine({ url: source.url, apiKey: operator.apiKey });
  expect(await cli.run(["export", "toolgate.yaml"])).toMatchObject({ code: 0, stdout: "" });
  const file = await readFile(join(cli.home, "toolgate.yaml"), "utf8");
  expect((await cli.run(["export"])).stdout).toBe(file);
  expect(await cli.run(["apply", "-", "--dry-run"], { stdin: file })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("No changes."),
  });

  const apply = (...more) =>
    cli.run(["apply", "toolgate.yaml", "--url", target.url, ...more], { env: { TG_NOTES1_TOKEN: token } });
  const requestCount = upstream.requests.length;
  expect(await apply("--dry-run")).toMatchObject({
    code: 7,
    stderr: expect.stringContaining(`send TG_NOTES1_TOKEN to ${new URL(upstream.url).origin}`),
  });
  expect(upstream.requests).toHaveLength(requestCount);
  const drift = await apply("--dry-run", "--trust");
  expect(drift.code).toBe(12);
  expect(drift.stdout).toContain(`+ tool rule ${name}_create for Test agent\n    access: deny`);
  expect(drift.stdout).toContain("From the environment: TG_NOTES1_TOKEN (for notes1)");
  expect(drift.stdout).not.toContain(token);
  const unasked = await apply("--trust");
  expect(unasked.code).toBe(7);
  expect((await apply("--trust", "--plan", "another")).code).toBe(6);
  expect((await target.admin(`GET /services/${name}`)).status).toBe(404);

  expect(await apply("--trust", "--plan", /--plan (\w+)/.exec(unasked.stderr)[1])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Applied 4 changes."),
  });
  await target.created(`POST /tools/call/${name}_list`, {});
  expect(upstream.calls.at(-1).headers.authorization).toBe(`Bearer ${token}`);
  expect((await apply("--dry-run")).code).toBe(0);
}, 60_000);

test("--yes applies without asking, and a faulty file names its line", async () => {
  const cli = await commandLine({ url: target.url, apiKey: operator.apiKey });
  await writeFile(join(cli.home, "groups.yaml"), Buffer.from("\ufeffgroups:\r\n  - name: Café\r\n", "utf16le"));
  expect((await cli.json(["apply", "-f", "groups.yaml", "--yes"])).body).toMatchObject({
    applied: true,
    changes: [{ name: "Café" }],
  });
  const faulty = await cli.run(["apply", "-", "--yes"], { stdin: "groups:\n  - nam: x\n" });
  expect(faulty).toMatchObject({ code: 2, stderr: expect.stringContaining("Line 2, groups[0].nam") });
});
