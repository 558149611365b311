import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { restClient, signIn, trpcClient } from "@/test/support/clients";
import { operator, startGateway } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { sceneOf } from "@/test/support/scene";
import { createTestStorage, onPostgres } from "@/test/support/storage";

async function newStorage() {
  const storage = await createTestStorage();
  const stops = [];
  onTestFinished(async () => {
    for (const stop of stops) await stop();
    await storage.remove();
  });
  const start = async (options) => {
    const gateway = await startGateway({ storage, ...options });
    stops.push(() => gateway.kill());
    return sceneOf(gateway, stops);
  };
  return { storage, start };
}

async function expectRefusal(starting, message) {
  const error = await starting.then(
    () => expect.unreachable(),
    (thrown) => thrown,
  );
  expect(error.exitCode).toBe(1);
  expect(error.message).toContain(message);
  expect(error.message).not.toMatch(/^\s+at /m);
}

test("the one-time link claims the instance once, and nothing else does", async () => {
  const { gateway, url } = await (await newStorage()).start({ unclaimed: true });
  expect((await fetch(`${url}/api/health`)).status).toBe(200);
  const token = new URL(gateway.setupLink).searchParams.get("token");
  const claim = (token, email) =>
    trpcClient(url).mutate("claim_instance", {
      token,
      email,
      name: "Owner",
      password: operator.password,
      organization_name: "Ours",
    });

  expect((await claim("guessed", "a@example.com")).error.code).toBe("PERMISSION_DENIED");
  const rivals = await Promise.all([claim(token, " A@Example.com"), claim(token, "b@example.com")]);
  expect(rivals.map(({ error }) => error?.code).sort()).toEqual(["CONFLICT", undefined]);
  const { email } = rivals.find(({ error }) => !error);
  const me = await trpcClient(url, await signIn(url, { email, password: operator.password })).query("get_me");
  expect(me).toMatchObject({ is_operator: true, role: "owner", organization: { name: "Ours", plan: "enterprise" } });
});

test("everything survives a restart, and the INIT variables are then ignored", async () => {
  const { start } = await newStorage();
  const first = await start();
  const { name, upstream } = await first.addService({ auth: { type: "bearer", token: "kept-token" } });
  const agent = await first.addAgent();
  await first.created(`PUT /users/${agent.user_id}/tools/${name}_echo`, { enabled: false });
  expect(await first.gateway.kill()).toBe(0);

  const otherKey = "another-key-0123456789abcdef0123456789";
  const { url, gateway } = await start({
    env: { TOOLGATE_INIT_API_KEY: otherKey, TOOLGATE_INIT_EMAIL: "not an address" },
  });
  expect(gateway.setupLink).toBeUndefined();
  expect((await restClient(url, otherKey)("GET /me")).status).toBe(401);
  const rest = restClient(url, agent.api_key);
  expect((await rest(`POST /tools/call/${name}_list`)).status).toBe(200);
  expect((await rest(`POST /tools/call/${name}_echo`)).status).toBe(403);
  expect(upstream.calls[0].headers.authorization).toBe("Bearer kept-token");
});

describe("a start that can't work names the cause and exits", () => {
  test("a taken port", async () => {
    const rival = await startLocalServer(() => {});
    await expectRefusal(
      startGateway({ env: { PORT: String(rival.port) } }),
      `Port ${rival.port} on 127.0.0.1 is already in use`,
    );
    await rival.stop();
  });

  test.each([
    [{ TOOLGATE_INIT_PASSWORD: "" }, "`TOOLGATE_INIT_PASSWORD` must be at least 8"],
    [{ TOOLGATE_INIT_API_KEY: "short" }, "`TOOLGATE_INIT_API_KEY` must be at least 32 characters"],
  ])("%o", (env, message) => expectRefusal(startGateway({ env }), message));

  test("a PostgreSQL server that isn't there", async () => {
    const gone = await startLocalServer(() => {});
    await gone.stop();
    const env = { DATABASE_URL: `postgresql://me:hunter2@127.0.0.1:${gone.port}/db`, TOOLGATE_SECRET: "s".repeat(32) };
    await expectRefusal(startGateway({ env }), "DATABASE_URL can't be opened: connect ECONNREFUSED");
  });

  test("another root secret, or a database from a newer release", async () => {
    const { storage, start } = await newStorage();
    await (await start()).gateway.kill();
    await expectRefusal(start({ env: { TOOLGATE_SECRET: "s".repeat(32) } }), "another root secret");
    await storage.query("INSERT INTO _toolgate_migrations VALUES ('9999_later.sql')");
    await expectRefusal(start(), "a newer Toolgate");
  });
});

describe.skipIf(onPostgres)("the data folder", () => {
  test("is its owner's alone, and one process's", async () => {
    const { storage, start } = await newStorage();
    const folder = join(storage.dataDir, "new", "folder");
    const { admin } = await start({ env: { TOOLGATE_DATA_DIR: folder } });
    const paths = [folder, ...readdirSync(folder).map((file) => join(folder, file))];
    expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
    await expectRefusal(start({ env: { TOOLGATE_DATA_DIR: folder } }), "Another Toolgate is using the data folder");
    expect((await admin("GET /health")).status).toBe(200);
  });

  test("is named when it can't be written, has lost its secret, or holds no database", async () => {
    const { storage, start } = await newStorage();
    await (await start()).gateway.kill();
    const underFile = join(storage.dataDir, "secret", "folder");
    await expectRefusal(
      start({ env: { TOOLGATE_DATA_DIR: underFile } }),
      `The data folder ${underFile} can't be written`,
    );
    rmSync(join(storage.dataDir, "secret"));
    await expectRefusal(start(), "secret is missing");
    writeFileSync(join(storage.dataDir, "toolgate.db"), "x".repeat(4096));
    await expectRefusal(start(), "file is not a database");
  });
});

test("other sites' pages and names are kept out", async () => {
  const { url } = await (await newStorage()).start();
  const statusWith = (headers, path = "/api/v1/me") =>
    new Promise((resolve) =>
      get(url + path, { headers: { "x-api-key": operator.apiKey, ...headers } }, (reply) =>
        resolve(reply.resume().statusCode),
      ),
    );
  const { port } = new URL(url);
  expect(await statusWith({ host: `127.0.0.1:${port}`, origin: `http://127.0.0.1:${port}` })).toBe(200);
  expect(await statusWith({ host: `[::1]:${port}` })).toBe(200);
  expect(await statusWith({ host: "rebound.example" })).toBe(403);
  expect(await statusWith({ host: "rebound.example" }, "/api/health")).toBe(200);
  for (const path of ["/mcp", "/api/v1/me", "/api/trpc/get_me"]) {
    for (const origin of ["https://other.example", "http://localhost:1", "null"])
      expect(await statusWith({ origin }, path)).toBe(403);
  }
});

test.runIf(onPostgres)(
  "replicas start together and hear each other's changes, also after losing the channel",
  async () => {
    const { storage, start } = await newStorage();
    const [first, second] = await Promise.all([start(), start()]);
    const statusOnSecond = async (agent) => (await restClient(second.url, agent.api_key)("GET /me")).status;

    for (const losesChannel of [false, true]) {
      const agent = await first.addAgent();
      expect(await statusOnSecond(agent)).toBe(200);
      if (losesChannel) {
        await storage.query(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query ~ '^(LISTEN|SELECT 1$)'",
        );
      }
      await first.created(`DELETE /keys/${agent.key_id}`);
      await vi.waitFor(async () => expect(await statusOnSecond(agent)).toBe(401), 5000);
    }
  },
);
