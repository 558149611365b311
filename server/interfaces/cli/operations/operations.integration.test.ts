import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { expect, onTestFinished, test, vi } from "vitest";
import { operations } from "@/server/core/operations/all-operations";
import { commandLine } from "@/test/support/cli";
import { operator } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";
import { skillFile, unzip } from "@/test/support/zips";
import { requireRoute } from "../../rest/routes";
import { namedCommands } from "../commands";
import { addSharedOptions } from "../shared-options";
import { defineOperationCommand } from "./operation-command";

// From the source, the manifest is not beside the code.
vi.mock("./manifest", () => ({ requireOperation: (name) => manifest.find((entry) => entry.name === name) }));
const manifest = JSON.parse(readFileSync("dist/commands.json", "utf8"));

const { url, admin, addService } = await startScene();
const asOperator = () => commandLine({ url, apiKey: operator.apiKey });
const dashed = (name) => name.replaceAll("_", "-");

async function standIn(handle) {
  const server = await startLocalServer(handle);
  onTestFinished(() => server.stop());
  return server;
}

test("every operation with a route is in the help, has a flag for each input, and reaches its route", async () => {
  const routed = operations.filter(({ route }) => route).map(({ name }) => name);
  expect(manifest.map(({ name }) => name).sort()).toEqual(routed.sort());
  const cli = await asOperator();
  const listed = (await cli.run(["--help"])).stdout.split(/[\s,]+/);
  expect(routed.map(dashed).filter((name) => !listed.includes(name) || name in namedCommands)).toEqual([]);

  const { origin, requests } = await standIn((_, response) => response.end("{}"));
  const file = join(cli.home, "file");
  writeFileSync(file, "bytes");
  vi.stubEnv("TOOLGATE_URL", origin).stubEnv("TOOLGATE_API_KEY", "a key");
  const silenced = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, "write").mockReturnValue(true));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    for (const spy of silenced) spy.mockRestore();
  });
  for (const entry of manifest) {
    const command = new Command().exitOverride();
    defineOperationCommand(command, entry);
    addSharedOptions(command);
    const names = Object.keys(entry.input.properties ?? {}).filter((name) => !(entry.takesFile && name === "file"));
    const flags = names.flatMap((name) => {
      const option = command.options.find(({ long }) => long === `--${dashed(name)}`)!;
      return option.required ? [option.long, "7"] : [option.long];
    });
    const files = [...(entry.takesFile ? [file] : []), ...(entry.givesFile ? ["-o", file] : [])];
    await command.parseAsync([...flags, ...files], { from: "user" });

    const request = requests.at(-1)!;
    const { pathname, searchParams } = new URL(request.url, origin);
    const { route, pathParameters } = requireRoute(request, pathname);
    const body = entry.takesFile ? {} : JSON.parse(request.body || "{}");
    const sent = Object.keys({ ...pathParameters, ...Object.fromEntries(searchParams), ...body });
    expect([route.operation.name, sent.sort()]).toEqual([entry.name, names.sort()]);
  }
});

test("flags are typed by the schema, in either spelling, and win over --input", async () => {
  const cli = await asOperator();
  const { name } = await addService();
  const flags = ["--scopes", "skills:read,Skills:Write", "--require_confirmation", "false", "--allowed-services", "[]"];
  const input = ["--input", "-", "--name", "007", "--rate-limit-per-minute=5"];
  const { body } = await cli.json(["create-key", ...flags, ...input], { stdin: '{"name":"Other","allowed_tools":[]}' });
  const { keys } = (await admin("GET /keys")).body;
  expect(keys.find(({ key_id }) => key_id === body.key_id)).toMatchObject({
    name: "007",
    scopes: ["skills:read", "skills:write"],
    require_confirmation: false,
    rate_limit_per_minute: 5,
    allowed_services: [],
    allowed_tools: [],
  });

  await cli.run(["update_tool", `${name}_echo`, "--tips-file", "-", "--no-enabled"], { stdin: "Be brief." });
  expect((await cli.run(["get-tool", `${name}_echo`])).stdout).toMatch(/tips +Be brief\./);
  expect((await cli.run(["update-tool", `${name}_echo`, "--unset", "tips"])).stdout).not.toContain("Be brief.");
});

test("--json prints the REST body, of a failure too, and the exit code tells its kind", async () => {
  const cli = await asOperator();
  expect((await cli.json(["list-plans"])).body).toEqual((await admin("GET /plans")).body);
  const missing = await cli.json(["get-user", "nobody"]);
  expect([missing.code, missing.body]).toEqual([5, (await admin("GET /users/nobody")).body]);
  for (const words of [["get-user"], ["get-user", ".."], ["list-users", "--limit", "many"], ["list-users", "--rol"]])
    expect(await cli.json(words)).toMatchObject({ code: 2, body: { error: { code: "INVALID_ARGUMENTS" } } });
  expect((await cli.json(["batch-execute-tools", "--calls", '[{"tool_name":"none"}]'])).code).toBe(1);
});

test("a mistyped command gets suggestions, and --help tells of each input", async () => {
  const cli = await commandLine();
  expect(await cli.run(["list-user"])).toMatchObject({ code: 2, stderr: expect.stringContaining("mean list-users") });
  expect((await cli.run(["keys", "revoke"])).stderr).toContain("Did you mean revoke-key?");
  const help = await cli.run(["list-users", "--help"]);
  expect([help.code, help.stdout]).toEqual([0, expect.stringMatching(/--role <choice> .*one of: owner, admin/)]);
});

test("an operation's own --url is not the gateway's, so the key doesn't go there", async () => {
  const cli = await asOperator();
  const { upstream, name } = await addService();
  const flags = ["--name", "again", "--kind", "mcp", "--url", upstream.url, "--allow-private-network"];
  const added = await cli.json(["--url", url, "add-service", ...flags], { env: { TOOLGATE_URL: undefined } });
  expect(added.body.tool_count).toBe(4);
  expect((await cli.run(["update-service", name, "--url", upstream.url])).code).toBe(2);
  expect(JSON.stringify(upstream.requests.map(({ headers }) => headers))).not.toContain(operator.apiKey);
});

test("a table fits a terminal and says what it left out, and a pipe gets all of it", async () => {
  const cli = await asOperator();
  const list = ["list-service-tools", "hacker_news", "--limit", "3"];
  const [fitted, piped] = [await cli.run(list, { columns: 60 }), await cli.run(list)];
  expect(Math.max(...fitted.stdout.split("\n").map((line) => line.length))).toBeLessThanOrEqual(60);
  expect(fitted.stderr).toMatch(/No room for: .*\nThe table is fitted.*\nThere are \d+ in all.* --offset 3\n/);
  for (const { description } of (await cli.json(list)).body.tools) expect(piped.stdout).toContain(description);
});

test("files go up and come down, and one that breaks off replaces nothing", async () => {
  const cli = await asOperator();
  const { skill_id } = (await cli.json(["import-skill", "-"], { stdin: skillFile("baking") })).body;
  const bytes = Buffer.from([0xff, 0, 0x1b]);
  await cli.run(["upload-skill-file", skill_id, "-", "--path", "a b.bin", "--executable"], { stdin: bytes });
  expect((await cli.run(["download-skill-file", skill_id, "--path", "a b.bin"])).bytes).toEqual(bytes);

  expect((await cli.run(["download-skill", skill_id], { columns: 80 })).code).toBe(0);
  expect((await cli.run(["download-skill", skill_id], { columns: 80 })).code).toBe(6);
  const broken = await standIn((_, response) => response.write("PK", () => response.destroy()));
  expect((await cli.run(["download-skill", skill_id, "-o", "baking.zip", "--url", broken.origin])).code).toBe(10);
  expect(readdirSync(cli.home)).toEqual(["baking.zip"]);
  expect((await unzip(readFileSync(join(cli.home, "baking.zip"))))["baking/a b.bin"].content).toEqual(bytes);
});

test("an import shows its progress on a terminal", async () => {
  let importing;
  const { origin } = await standIn(({ method }, response) => {
    if (method === "POST") importing = response;
    else response.end(JSON.stringify({ stage: "storing", done: 40, total: 90 }));
  });
  const cli = await commandLine({ url: origin, apiKey: "a key" });
  const { output, ended } = cli.start(["add-service", "--name", "large"], { columns: 80 });
  await vi.waitFor(() => expect(output().stderr).toContain("storing 40 of 90"), { timeout: 20_000 });
  importing.end('{"tool_count":90}');
  expect(await ended).toMatchObject({ code: 0, stdout: "tool_count  90\n" });
});
