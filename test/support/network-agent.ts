import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { join } from "node:path";

const main = join(import.meta.dirname, "../../dist/main.js");

export interface AgentOptions {
  url: string;
  token?: string;
  args: string[];
  env?: Record<string, string>;
}

/** Runs the built `toolgate agent`. `connected` rejects with what it printed, if it exits instead. */
export function runNetworkAgent({ url, token, args, env }: AgentOptions) {
  const variables = { PATH: process.env.PATH, TOOLGATE_AGENT_TOKEN: token, ...env };
  const child = spawn(process.execPath, [main, "agent", "--url", url, ...args], {
    env: variables as unknown as NodeJS.ProcessEnv,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const exited = once(child, "close").then(([code]) => code as number | null);
  let output = "";
  const connected = new Promise<void>((resolve, reject) => {
    const collect = (chunk: Buffer) => {
      output += chunk.toString();
      if (output.includes("Connected to")) resolve();
    };
    child.stdout.on("data", collect);
    child.stderr.on("data", collect);
    void exited.then(() => reject(new Error(output)));
  });
  connected.catch(() => undefined);
  const kill = (signal: NodeJS.Signals = "SIGKILL") => {
    child.kill(signal);
    return exited;
  };
  return { process: child, connected, exited, kill, output: () => output };
}

/** What a client sent over a WebSocket, without the masks that would hide it from a search. */
function unmasked(stream: Buffer): Buffer {
  let at = stream.indexOf("\r\n\r\n") + 4;
  const parts = [stream.subarray(0, at)];
  while (at + 6 <= stream.length) {
    const [opcode, short] = [stream.readUInt8(at) & 0x0f, stream.readUInt8(at + 1) & 0x7f];
    const extra = { 126: 2, 127: 8 }[short] ?? 0;
    const length = extra === 0 ? short : stream.readUIntBE(at + Math.max(2, extra - 4), Math.min(extra, 6));
    const start = at + 6 + extra;
    const payload = stream
      .subarray(start, start + length)
      .map((byte, i) => byte ^ stream.readUInt8(start - 4 + (i % 4)));
    // A binary frame starts with its track, which would split a secret that spans two.
    parts.push(Buffer.from(opcode === 2 ? payload.subarray(1) : payload));
    at = start + length;
  }
  return Buffer.concat(parts);
}

/** Stands between an agent and its gateway, and keeps every byte that passes. */
export async function startLinkRecorder(gatewayUrl: string) {
  const links: { up: Buffer[]; down: Buffer[]; sockets: [Socket, Socket] }[] = [];
  const server = createServer((agent) => {
    const gateway = connect(Number(new URL(gatewayUrl).port), "127.0.0.1");
    const link = { up: [] as Buffer[], down: [] as Buffer[], sockets: [agent, gateway] as [Socket, Socket] };
    links.push(link);
    agent.on("data", (chunk: Buffer) => link.up.push(chunk)).pipe(gateway);
    gateway.on("data", (chunk: Buffer) => link.down.push(chunk)).pipe(agent);
    for (const socket of link.sockets)
      socket.on("error", () => undefined).on("close", () => link.sockets.forEach((one) => one.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => links.forEach(({ sockets }) => sockets.forEach((socket) => socket.destroy()));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** In both directions. */
    text: () =>
      links.map(({ up, down }) => unmasked(Buffer.concat(up)).toString() + Buffer.concat(down).toString()).join(),
    cut,
    /** As a load balancer would, for the links that come next. */
    turnTo: (url: string) => void (gatewayUrl = url),
    stop() {
      cut();
      server.close();
    },
  };
}
