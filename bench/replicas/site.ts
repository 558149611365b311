import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ScriptError } from "@/scripts/lib/script-error";
import { pathOfServer } from "@/scripts/lib/test-servers.js";
import { restClient } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startPostgres } from "@/test/support/servers/postgres";
import { startProcess } from "../processes";
import { startUpstream } from "../targets/baselines";

/** Replicas on a PostgreSQL of their own, which syncs its commits and has its default settings otherwise. */
export async function startSite(replicaCount: number) {
  if (!existsSync(pathOfServer("postgres") ?? ""))
    throw new ScriptError("This suite starts a PostgreSQL of its own. `npm test -- servers` installs it.");
  const [postgres, upstream] = await Promise.all([startPostgres(randomUUID(), []), startUpstream()]);
  const env = {
    NODE_ENV: "production",
    PORT: "0",
    DATABASE_URL: postgres.url,
    TOOLGATE_SECRET: randomUUID(),
    TOOLGATE_INIT_EMAIL: operator.email,
    TOOLGATE_INIT_PASSWORD: operator.password,
    TOOLGATE_INIT_API_KEY: operator.apiKey,
  } as const;
  async function startReplica() {
    const ready = /^Toolgate is ready at http:\/\/localhost:(\d+)/;
    const { pid, announced: port } = await startProcess("Toolgate", ["dist/main.js"], ready, env);
    return { pid, origin: `http://127.0.0.1:${port}` };
  }
  const replicas = await Promise.all(Array.from({ length: replicaCount }, startReplica));

  const admin = restClient(replicas[0]?.origin ?? "");
  async function send<Answer>(route: string, input: object): Promise<Answer> {
    const reply = await admin(route, input);
    if (reply.status !== 200) throw new ScriptError(`${route} answered ${reply.text}`);
    return reply.body as Answer;
  }
  await send("POST /services", { name: "up", kind: "mcp", url: upstream.endpoint.url, allow_private_network: true });
  const agent = { name: "benchmark", services: ["up"], require_confirmation: false, rate_limit_per_minute: 2e9 };
  const { api_key } = await send<{ api_key: string }>("POST /agents", agent);

  return {
    postgres,
    postgresPid: parseInt(readFileSync(join(postgres.folder, "data", "postmaster.pid"), "utf8")),
    replicas: replicas.map(({ pid, origin }) => ({
      pid,
      endpoint: { url: new URL("/mcp", origin), headers: { authorization: `Bearer ${api_key}` } },
    })),
    send,
    /** The one number that `sql` selects. */
    number: async (sql: string) => Number(Object.values((await postgres.query(sql)).rows[0] as object)[0]),
  };
}

export type Site = Awaited<ReturnType<typeof startSite>>;
