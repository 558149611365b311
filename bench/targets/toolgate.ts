import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, statfsSync } from "node:fs";
import { join, resolve } from "node:path";
import { cacheFolder } from "@/scripts/lib/project";
import { ScriptError } from "@/scripts/lib/script-error";
import { allSteps, prepare } from "@/scripts/prepare/prepare";
import { authorize } from "@/test/support/authorize";
import { signIn } from "@/test/support/clients";
import { startProcess } from "../processes";
import { growOrganization, type Send } from "./large-organization";
import type { EchoTool, Target, TargetName } from "./target";

interface Minted {
  user_id: string;
  api_key: string;
}

const serviceName = "up";
const echoName = `${serviceName}_echo`;
const login = { email: "operator@example.com", password: randomUUID() };
const unthrottled = { rate_limit_per_minute: 2_000_000_000 };
const plentyOfCents = 1_000_000_000;
const tmpfsType = 0x01021994;

export const governedEcho = (toolName: string): EchoTool => ({
  toCall: (message) => ({ name: "execute_tool", arguments: { tool_name: toolName, arguments: { message } } }),
  fromPayload: (payload) => (payload as { result?: { message?: unknown } }).result?.message,
});

const dataFolders: string[] = [];
process.on("exit", () => {
  for (const folder of dataFolders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

/** Inside the project, because the system's temporary folder is often in memory, where a sync costs nothing. */
export function createDataFolder(): string {
  mkdirSync(cacheFolder, { recursive: true });
  if (statfsSync(cacheFolder).type === tmpfsType) {
    throw new ScriptError("This clone is in memory (tmpfs), which would flatter Toolgate. Run it from a real disk.");
  }
  const folder = mkdtempSync(join(cacheFolder, "bench-data-"));
  dataFolders.push(folder);
  return folder;
}

/** Default settings, whatever this shell has set. */
function environmentFor(operatorKey: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(TOOLGATE_|DATABASE_URL$)/.test(name));
  return {
    ...Object.fromEntries(inherited),
    NODE_ENV: "production",
    PORT: "0",
    TOOLGATE_DATA_DIR: createDataFolder(),
    TOOLGATE_INIT_EMAIL: login.email,
    TOOLGATE_INIT_PASSWORD: login.password,
    TOOLGATE_INIT_API_KEY: operatorKey,
  };
}

async function fetchText(url: URL, init?: RequestInit): Promise<string> {
  const response = await fetch(url, { ...init, signal: AbortSignal.timeout(60_000) });
  const body = await response.text();
  if (response.ok) return body;
  throw new ScriptError(`Toolgate answered ${url.pathname} with HTTP ${response.status}: ${body.slice(0, 500)}`);
}

/** A new gateway, built already, with the upstream as a service and an agent who may call it. */
export async function launchToolgate(upstreamUrl: URL, profileFolder?: string, require_confirmation = true) {
  const operatorKey = randomUUID();
  const profiling = profileFolder ? ["--cpu-prof", `--cpu-prof-dir=${resolve(profileFolder)}`] : [];
  const { pid, announced: port } = await startProcess(
    "Toolgate",
    [...profiling, "dist/main.js"],
    /^Toolgate is ready at http:\/\/localhost:(\d+)/,
    environmentFor(operatorKey),
  );
  const origin = `http://127.0.0.1:${port}`;

  const sendAs =
    (apiKey: string): Send =>
    async <Answer>(route: string, body?: object) => {
      const [method, path] = route.split(" ");
      const headers = { authorization: `Bearer ${apiKey}`, "content-type": "application/json" };
      return JSON.parse(
        await fetchText(new URL(`/api/v1${path}`, origin), { method, headers, body: JSON.stringify(body) }),
      ) as Answer;
    };
  const { api_key: adminKey } = await sendAs(operatorKey)<Minted>("POST /keys", {
    name: "setup",
    scopes: ["all"],
    require_confirmation: false,
    ...unthrottled,
  });
  const send = sendAs(adminKey);

  await send("POST /services", {
    name: serviceName,
    kind: "mcp",
    url: upstreamUrl.href,
    auth: { type: "bearer", token: randomUUID() },
    allow_private_network: true,
  });
  const agent = await send<Minted>("POST /agents", {
    name: "benchmark",
    services: [serviceName],
    require_confirmation,
    ...unthrottled,
  });
  const endpoint = { url: new URL("/mcp", origin), headers: { authorization: `Bearer ${agent.api_key}` } };
  return { pid, origin, adminKey, send, agent, endpoint, echo: governedEcho(echoName) };
}

export type Toolgate = Awaited<ReturnType<typeof launchToolgate>>;

export async function startToolgate(
  name: Extract<TargetName, `toolgate${string}`>,
  upstreamUrl: URL,
  profileFolder?: string,
): Promise<Target> {
  await prepare(allSteps);
  const isWrite = name.endsWith("-write");
  const toolName = isWrite ? `${serviceName}_record` : echoName;
  const { pid, origin, send, agent, endpoint } = await launchToolgate(upstreamUrl, profileFolder, !isWrite);
  if (name === "toolgate-capped") await send("PATCH /plans/enterprise", { monthly_calls: 2_000_000_000 });
  if (name.startsWith("toolgate-priced")) {
    await send(`PUT /tools/${toolName}/price`, { price_per_call_cents: 1 });
    await send(`POST /wallets/${agent.user_id}/grants`, { amount_cents: plentyOfCents });
    await send("PATCH /wallet/limits", { user_id: agent.user_id, own_budget: true, daily_limit_cents: plentyOfCents });
  }
  if (name === "toolgate-oauth") {
    const { access_token } = await authorize(origin, { cookie: await signIn(origin, login), consent: unthrottled });
    endpoint.headers.authorization = `Bearer ${access_token}`;
  }
  if (name === "toolgate-large") {
    console.error("Filling the large organization, which takes a few minutes…");
    await growOrganization(send, upstreamUrl, { userId: agent.user_id, toolName });
  }
  // So that the memory figure includes the dashboard.
  await fetchText(new URL("/sign-in", origin));

  return {
    name,
    pid,
    endpoint,
    echo: governedEcho(toolName),
    async countRecords() {
      const query = { scope: "organization", tool_names: [toolName], limit: 1 };
      return (await send<{ total_count: number }>("POST /analytics/logs/search", query)).total_count;
    },
  };
}
