import { once } from "node:events";
import { connect, type AddressInfo } from "node:net";
import { createServer } from "node:tls";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { runNetworkAgent } from "@/test/support/network-agent";
import { startScene } from "@/test/support/scene";
import { makeCertificate } from "@/test/support/servers/certificate";
import { startKafka } from "@/test/support/servers/kafka";
import { startMongodb } from "@/test/support/servers/mongodb";
import { startRedis } from "@/test/support/servers/redis";
import { startVault } from "@/test/support/servers/vault";

const certificate = await makeCertificate();
const [{ admin, created, url }, vault, redis, mongodb, kafka] = await Promise.all([
  ...([startScene(), startVault(), startRedis()] as const),
  ...([startMongodb(certificate), startKafka("")] as const),
]);
afterAll(() => Promise.all([vault, redis, mongodb, kafka].map((server) => server.stop())));
await vault.post("secret/data/systems", { data: { redis: redis.password, mongodb: mongodb.urlOf("admin") } });

async function behindTls(address: string) {
  const server = createServer(certificate, (outer) => {
    const inner = connect(Number(new URL(address).port), "127.0.0.1");
    outer
      .on("error", () => inner.destroy())
      .pipe(inner.on("error", () => outer.destroy()))
      .pipe(outer);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterAll(() => void server.close());
  return `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
const [gatewayUrl, vaultUrl] = [await behindTls(url), await behindTls(vault.url)];

/** An agent that reaches its gateway and Vault over TLS, and may connect to these ports. */
async function agentFor(name: string, ports: number[]) {
  const { token } = await created("POST /network-agents", { name });
  const agent = runNetworkAgent({
    ...{ url: gatewayUrl, token },
    args: ["--allow", ports.map((port) => `127.0.0.1:${port}`).join(), "--references", "vault://secret/systems"],
    env: {
      ...{ VAULT_ADDR: vaultUrl, VAULT_TOKEN: vault.token },
      ...{ VAULT_CACERT: certificate.certFile, NODE_EXTRA_CA_CERTS: certificate.certFile },
    },
  });
  onTestFinished(async () => void (await agent.kill()));
  await agent.connected;
  return (service: object) => admin("POST /services", { ...service, network_agent: name });
}

const systems = [
  { name: "cache", kind: "redis", url: `redis://:vault://secret/systems#redis@127.0.0.1:${redis.port}` },
  { name: "documents", kind: "mongodb", url: "vault://secret/systems#mongodb" },
  { name: "events", kind: "kafka", url: kafka.url },
];

test("each driver is kept to the allow list, and works within it", async () => {
  const addOutside = await agentFor("narrow", [Number(new URL(url).port)]);
  for (const system of [...systems, { name: "vault", kind: "mcp", url: vaultUrl }])
    expect((await addOutside(system)).body.error?.code, system.name).toBe("ADDRESS_NOT_ALLOWED");

  const add = await agentFor("wide", [redis.port, mongodb.port, ...kafka.ports]);
  for (const system of systems) {
    const replies = [await add(system), await admin(`POST /tools/call/${system.name}_test_connection`, {})];
    for (const { status, text } of replies) expect(status, text).toBe(200);
  }
});
