import { execFile, spawn, type ChildProcess } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { chown, mkdtemp, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { pathOfServer } from "@/scripts/lib/test-servers.js";

const startSeconds = 150;
const nobody = { uid: 65534, gid: 65534 };

/** Below the range that the system hands out, so that no other socket takes it before the server does. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(11_000, 32_000);
    const probe = createServer().listen(port, "127.0.0.1");
    if (await succeeds(once(probe, "listening"))) {
      await once(probe.close(), "close");
      return port;
    }
  }
}

const succeeds = (attempt: Promise<unknown>) =>
  attempt.then(
    (answer) => answer !== false,
    () => false,
  );

async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return succeeds(once(socket, "connect")).finally(() => socket.destroy());
}

export const answersOk = async (url: string) => (await fetch(url, { signal: AbortSignal.timeout(5000) })).ok;

interface Place {
  port: number;
  /** Empty at first, and deleted at the end. */
  folder: string;
  /** Runs another of the installed programs to its end, as the server's user. */
  run(program: string, args: string[]): Promise<unknown>;
}

export interface ProgramOptions {
  program: string;
  /** Must make it listen on loopback only. */
  args(place: Place): string[];
  env?: Record<string, string>;
  /** Before the first start. */
  prepare?(place: Place): Promise<unknown>;
  /** Asked until it neither rejects nor answers false. The default is that the port is open. */
  isReady?(place: Place): Promise<unknown>;
  refusesRoot?: boolean;
  /** For a server whose child processes would outlive SIGKILL. */
  stopSignal?: NodeJS.Signals;
}

export interface RunningProgram extends Place {
  /** Ends the process and keeps its data. */
  kill(): Promise<void>;
  /** After `kill`, on the same port and data. */
  start(): Promise<void>;
  stop(): Promise<void>;
}

/** Starts one of the programs in scripts/lib/test-servers.js, with none of this process's settings or credentials. */
export async function startProgram(options: ProgramOptions): Promise<RunningProgram> {
  const { program, isReady = ({ port }) => isListening(port), stopSignal = "SIGKILL" } = options;
  const path = pathOfServer(program) ?? program;
  const folder = await mkdtemp(join(tmpdir(), `toolgate-${program}-`));
  const user = options.refusesRoot && process.getuid?.() === 0 ? nobody : undefined;
  if (user) await chown(folder, user.uid, user.gid);
  const env = { PATH: `${dirname(path)}:/usr/bin:/bin`, HOME: folder, NODE_ENV: "test" as const, ...options.env };
  const how = { cwd: folder, env, ...user };
  const run = (name: string, args: string[]) => promisify(execFile)(pathOfServer(name) ?? name, args, how);
  const place = { port: await freePort(), folder, run };
  let child: ChildProcess | undefined;
  const isAlive = () => child?.exitCode === null && child.signalCode === null;
  const signal = () => child?.kill(stopSignal);

  async function kill() {
    process.off("exit", signal);
    if (child && isAlive() && signal()) await once(child, "exit");
  }

  async function start() {
    let output = "";
    child = spawn(path, options.args(place), { ...how, stdio: ["ignore", "pipe", "pipe"] });
    process.on("exit", signal);
    for (const stream of [child.stdout, child.stderr])
      stream?.on("data", (chunk: Buffer) => (output = (output + chunk.toString()).slice(-4000)));
    await once(child, "spawn");
    for (const end = Date.now() + startSeconds * 1000; !(await succeeds(isReady(place))); await sleep(100)) {
      if (isAlive() && Date.now() < end) continue;
      await kill();
      throw new Error(`${program} did not start. Its last output:\n${output}`);
    }
  }

  await options.prepare?.(place);
  await start();
  return {
    ...place,
    kill,
    start,
    stop: () => kill().then(() => rm(folder, { recursive: true, force: true, maxRetries: 5 })),
  };
}
