import { once } from "node:events";
import { SMTPServer } from "smtp-server";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { commandLine } from "@/test/support/cli";
import { operator } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { startMcpUpstream } from "@/test/support/mcp-upstream";
import { runNetworkAgent } from "@/test/support/network-agent";
import { startProxy, startTlsFront, withoutDns } from "@/test/support/proxy-server";
import { startScene } from "@/test/support/scene";
import { makeCertificate } from "@/test/support/servers/certificate";
import { freePort } from "@/test/support/servers/program";

// No name resolves here, every connection but to loopback takes the proxy, and one private authority signs them all.

const certificate = await makeCertificate("notes.test", "api.test", "gateway.test");
const routes: Record<string, number> = {};
const proxy = await startProxy(routes, certificate);
const network = { ...withoutDns, https_proxy: proxy.url, NODE_EXTRA_CA_CERTS: certificate.certFile };

const mail = new SMTPServer({ ...certificate, secure: true, authOptional: true, disableReverseLookup: true });
await once(mail.listen(0, "127.0.0.1"), "listening");
afterAll(() => mail.close());

const settings = {
  ...network,
  TOOLGATE_URL: "https://gateway.test",
  TOOLGATE_PROXY_RESOLVES: "*",
  TOOLGATE_SMTP_URL: `smtps://127.0.0.1:${mail.server.address().port}`,
  TOOLGATE_MAIL_FROM: "toolgate@example.com",
};
const port = await freePort();
const { gateway } = await startScene({ env: { ...settings, PORT: String(port) } });
routes["gateway.test:443"] = await startTlsFront(certificate, port);

const notes = await startMcpUpstream();
afterAll(() => notes.stop());
const notesUrl = `https://notes.test${new URL(notes.url).pathname}`;
routes["notes.test:443"] = await startTlsFront(certificate, Number(new URL(notes.url).port));

async function command(args: string[], env = {}) {
  const toolgate = await commandLine({ url: "https://gateway.test", apiKey: operator.apiKey });
  return toolgate.json(args, { env: { ...network, ...env } });
}
const addService = (input: object) => command(["add-service", "--input", JSON.stringify(input)]);

test("the command reaches the gateway, and the gateway its upstream", async () => {
  const added = await addService({ name: "notes", kind: "mcp", url: notesUrl });
  expect(added.body).toMatchObject({ name: "notes", warnings: [] });
  expect((await command(["call", "notes_list"])).code).toBe(0);
  expect(proxy.asked).toEqual(expect.arrayContaining(["gateway.test:443", "notes.test:443"]));

  const untrusting = await command(["call", "notes_list"], { NODE_EXTRA_CA_CERTS: undefined });
  expect(untrusting.body.error.message).toContain("NODE_EXTRA_CA_CERTS");
  const bypassing = await command(["call", "notes_list"], { NO_PROXY: "gateway.test" });
  expect(bypassing.body.error.message).toContain("does not resolve");
});

test("a private name is not the proxy's to resolve", async () => {
  const { body } = await addService({ name: "inner", kind: "mcp", url: "https://hr.internal/mcp" });
  expect(body.error.code).toBe("ADDRESS_NOT_ALLOWED");
  expect(proxy.asked).not.toContain("hr.internal:443");
});

test("a data-plane agent dials through it, and reaches through it only what its allow list names", async () => {
  const { body } = await command(["create-network-agent", "--name", "office"]);
  const agent = runNetworkAgent({
    ...{ url: "https://gateway.test", token: body.token, args: ["--allow", "notes.test:443"], env: network },
  });
  onTestFinished(async () => void (await agent.kill()));
  await agent.connected;
  const local = { kind: "mcp", local_only: true, network_agent: "office" };
  expect((await addService({ ...local, name: "near", url: notesUrl })).body.error).toBeUndefined();
  expect((await command(["call", "near_list"])).code).toBe(0);
  const refused = await addService({ ...local, name: "far", url: "https://api.test/mcp" });
  expect(refused.body.error.message).toContain("allow list");
  expect(proxy.asked).not.toContain("api.test:443");
});

test("doctor finds the proxy, the authority, the public address and the mail server in order", async () => {
  const { body } = await command(["doctor"], { ...settings, ...gateway.storage.env, PORT: String(port) });
  const statuses = Object.fromEntries(body.checks.map(({ check, status }) => [check, status]));
  expect(statuses).toMatchObject({ proxy: "ok", certificates: "ok", port: "ok", "public address": "ok", mail: "ok" });
  expect(JSON.stringify(body)).not.toContain("p%40ss");
});

test("the command gives up on a gateway that says nothing", async () => {
  const silent = await startLocalServer(({ url }, response) => url.includes("services") && response.write("{"));
  onTestFinished(() => silent.stop());
  for (const name of ["whoami", "list-services"]) {
    const { code, body } = await command([name], { TOOLGATE_URL: silent.origin, TOOLGATE_TIMEOUT_SECONDS: "1" });
    expect([code, body.error.message]).toEqual([10, expect.stringContaining("no answer for 1 s")]);
  }
});
