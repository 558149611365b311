import { startProgram } from "./program";

const token = "vault-own-token";

async function send(port: number, method: string, path: string, body?: object) {
  const headers = { "x-vault-token": token };
  const reply = await fetch(`http://127.0.0.1:${port}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(`Vault answered ${reply.status}: ${await reply.text()}`);
}

/** In development mode, with version 2 of the key-value engine at `secret/`. */
export async function startVault() {
  const server = await startProgram({
    program: "vault",
    args: ({ port }) => [
      ...["server", "-dev", "-dev-no-store-token"],
      ...[`-dev-root-token-id=${token}`, `-dev-listen-address=127.0.0.1:${port}`],
    ],
    isReady: ({ port }) => send(port, "GET", "secret/config"),
  });
  const post = (path: string, body: object) => send(server.port, "POST", path, body);
  return { ...server, token, url: `http://127.0.0.1:${server.port}`, post };
}
