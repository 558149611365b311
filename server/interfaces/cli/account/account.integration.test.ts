import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { approveDevice } from "@/test/support/authorize";
import { commandLine } from "@/test/support/cli";
import { restClient } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";

const { url, addAgent } = await startScene();

const signInFolder = (cli) => join(cli.home, ".config/toolgate/sign-ins");
const signInFiles = (cli) => readdirSync(signInFolder(cli)).map((name) => join(signInFolder(cli), name));

async function login(cli, flags, consent) {
  const { output, ended } = cli.start(["login", url, ...flags]);
  const code = await vi.waitFor(() => /the code (\S+)\./.exec(output().stderr)![1]!, { timeout: 20_000 });
  await approveDevice(url, code, consent);
  return ended;
}

async function standIn(handle) {
  const server = await startLocalServer(handle);
  onTestFinished(() => server.stop());
  return server;
}

test("the device flow signs in with what was approved, and logout ends it", async () => {
  const [cli, manager, declined] = [await commandLine(), await commandLine(), await commandLine()];
  const [plain, , refusal] = await Promise.all([
    login(cli, []),
    login(manager, ["--admin"], { scopes: ["admin"] }),
    login(declined, [], { approve: false }),
  ]);
  expect(plain).toMatchObject({ code: 0, stdout: `Signed in to ${url} as Operator, in My organization.\n` });
  expect(refusal).toMatchObject({ code: 4, stdout: "" });
  expect(signInFiles(declined)).toEqual([]);
  expect((await manager.run(["list-users"])).code).toBe(0);
  expect(await cli.run(["list-users"])).toMatchObject({ code: 4, stderr: expect.stringContaining("login --admin") });

  const [file] = signInFiles(cli);
  expect([statSync(file).mode & 0o777, statSync(signInFolder(cli)).mode & 0o777]).toEqual([0o600, 0o700]);
  const { key } = JSON.parse(readFileSync(file, "utf8"));
  const whoami = await cli.run(["whoami"]);
  expect(whoami.stdout).toContain(operator.email);
  expect(plain.stdout + plain.stderr + whoami.stdout).not.toContain(key);

  expect((await cli.json(["logout"])).body).toEqual({ url, forgotten: true, revoked: true });
  expect((await restClient(url, key)("GET /me")).status).toBe(401);
  expect((await cli.run(["whoami", "--url", url])).code).toBe(3);
});

test("a key from stdin is checked, kept for its address alone, and left valid by logout", async () => {
  const cli = await commandLine();
  const { api_key, rest } = await addAgent();
  expect((await cli.run(["login", url, "--with-key"], { stdin: "wrong" })).code).toBe(3);
  expect((await cli.run(["login", `${url}/mcp/`, "--with-key"], { stdin: ` ${api_key}\r\n` })).code).toBe(0);
  expect((await cli.json(["whoami"])).body.name).toBe("Test agent");
  expect((await cli.json(["whoami"], { env: { TOOLGATE_API_KEY: operator.apiKey } })).body.name).toBe("Operator");

  const other = await standIn((_, response) => response.end("{}"));
  expect((await cli.run(["whoami", "--url", other.origin])).code).toBe(3);
  expect(other.requests).toEqual([]);

  expect((await cli.json(["logout"])).body).toMatchObject({ forgotten: true, revoked: false });
  expect(signInFiles(cli)).toEqual([]);
  expect((await rest("GET /me")).status).toBe(200);
});

test("logins that run at once all last", async () => {
  const cli = await commandLine();
  const me = JSON.stringify({ name: "Someone", organization: { name: "Somewhere" } });
  const gateways = await Promise.all([1, 2, 3, 4].map(() => standIn((_, response) => response.end(me))));
  await Promise.all(gateways.map(({ origin }) => cli.run(["login", origin, "--with-key"], { stdin: `key ${origin}` })));
  await Promise.all(gateways.map(({ origin }) => cli.run(["--url", origin, "whoami"])));
  for (const { origin, requests } of gateways)
    expect(requests.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill(`Bearer key ${origin}`));
});

test("what is no gateway is named as such, and a redirect is not followed", async () => {
  const cli = await commandLine({ apiKey: "a key" });
  const elsewhere = await standIn((_, response) => response.end("<html>"));
  const moved = await standIn((_, response) => response.writeHead(307, { location: elsewhere.origin }).end());
  const redirected = await cli.run(["whoami", "--url", moved.origin]);
  expect(redirected).toMatchObject({ code: 10, stderr: expect.stringContaining(`redirects to ${elsewhere.origin}`) });
  expect(elsewhere.requests).toEqual([]);
  expect((await cli.run(["whoami", "--url", elsewhere.origin])).code).toBe(10);

  const cutOff = await standIn((_, response) => response.destroy());
  const { body } = await cli.json(["call", "notes_create", "--url", cutOff.origin]);
  expect(body.error).toMatchObject({ message: expect.stringContaining("may have been carried out"), retryable: false });

  // A port that was closed could be another test's by now.
  const down = await cli.json(["whoami", "--url", elsewhere.origin.replace("http:", "https:")]);
  expect(down).toMatchObject({ code: 10, body: { error: { code: "GATEWAY_UNREACHABLE", retryable: true } } });
});
