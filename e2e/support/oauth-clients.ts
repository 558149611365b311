import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

// Two real clients that are given the gateway's address and nothing else.

export async function callTool(client: Client, tool_name: string) {
  const { content } = await client.callTool({ name: "execute_tool", arguments: { tool_name, arguments: {} } });
  return JSON.parse(content[0].text);
}

/** The official SDK's client. `state` is what it has asked its application to store. */
export function sdkClient(address: string, redirectUrl: string) {
  const state: Record<string, any> = { signInLinks: [] };
  const authProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: "Notes <b>desk</b>",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      token_endpoint_auth_method: "none",
    },
    state: () => "kept & returned",
    clientInformation: () => state.registration,
    saveClientInformation: (registration) => void (state.registration = registration),
    tokens: () => state.tokens,
    saveTokens: (tokens) => void (state.tokens = tokens),
    codeVerifier: () => state.verifier,
    saveCodeVerifier: (verifier) => void (state.verifier = verifier),
    discoveryState: () => state.discovery,
    saveDiscoveryState: (discovery) => void (state.discovery = discovery),
    invalidateCredentials: () => void (state.tokens = undefined),
    redirectToAuthorization: (link) => void state.signInLinks.push(link.href),
  };
  const newTransport = () => new StreamableHTTPClientTransport(new URL(address), { authProvider });
  return {
    state,
    finishSignIn: (callback: URL) => newTransport().finishAuth(callback.searchParams),
    async connect() {
      const client = new Client({ name: "notes-desk", version: "1.0.0" });
      await client.connect(newTransport());
      return client;
    },
  };
}

// It opens the desktop's browser and has no option against that, so what it starts is swapped for a program that ends.
const noBrowser = `
  import processes from "node:child_process";
  import { syncBuiltinESMExports } from "node:module";
  const { spawn } = processes;
  processes.spawn = () => spawn(process.execPath, ["--version"], { stdio: "ignore" });
  syncBuiltinESMExports();`;

/** `mcp-remote` with a folder of its own, behind a client that only speaks stdio. */
export async function mcpRemote(address: string) {
  const folder = await mkdtemp(join(tmpdir(), "toolgate-test-"));
  const program = createRequire(import.meta.url).resolve("mcp-remote/dist/proxy.js");
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: ["--import", `data:text/javascript,${encodeURIComponent(noBrowser)}`, program, address],
    env: { HOME: folder, MCP_REMOTE_CONFIG_DIR: folder },
    stderr: "pipe",
  });
  let log = "";
  transport.stderr!.on("data", (chunk) => (log += chunk));
  const client = new Client({ name: "stdio-only", version: "1.0.0" });
  const tokenFile = async () =>
    join(
      folder,
      (await readdir(folder, { recursive: true })).find((file) => file.endsWith("tokens.json"))!,
    );
  const tokens = async () => JSON.parse(await readFile(await tokenFile(), "utf8"));
  return {
    client,
    tokens,
    /** Settles once someone has signed in. */
    connect: () => client.connect(transport, { timeout: 120_000 }),
    signInLinks: () => [...log.matchAll(/by visiting:\s+(\S+)\n/g)].map(([, link]) => link!),
    expireToken: async () => writeFile(await tokenFile(), JSON.stringify({ ...(await tokens()), expires_at: 1 })),
    async stop() {
      await transport.close();
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
