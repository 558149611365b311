import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createTestStorage, type TestStorage } from "./storage";

export const operator = {
  email: "operator@example.com",
  password: "a long enough password",
  apiKey: "the-operators-test-key-0123456789abcdef",
};

export interface GatewayOptions {
  /** Leaves out the TOOLGATE_INIT variables, so that the server prints its setup link. */
  unclaimed?: boolean;
  /** Storage that another gateway made. The default is a new one, removed with the gateway. */
  storage?: TestStorage;
  env?: Record<string, string>;
  /** A command to run the server under. */
  wrapper?: string[];
  /** What starts it, in place of this clone's build. */
  command?: string[];
}

export interface Gateway {
  url: string;
  setupLink?: string;
  storage: TestStorage;
  process: ChildProcess;
  /** All that it has printed. */
  output(): string;
  /** Ends the process and keeps its storage. Answers the exit code. */
  kill(signal?: NodeJS.Signals): Promise<number | null>;
  stop(): Promise<void>;
}

const offline = { TOOLGATE_MCP_REGISTRY_URL: "off", TOOLGATE_APIS_GURU_URL: "off" };

const main = join(import.meta.dirname, "../../dist/main.js");

/** Starts the built server as a user would. If it exits instead, rejects with what it printed and its exit code. */
export async function startGateway(options: GatewayOptions = {}): Promise<Gateway> {
  const storage = options.storage ?? (await createTestStorage());
  const init = {
    TOOLGATE_INIT_EMAIL: operator.email,
    TOOLGATE_INIT_PASSWORD: operator.password,
    TOOLGATE_INIT_API_KEY: operator.apiKey,
  };
  const env = {
    PATH: process.env.PATH,
    PORT: "0",
    ...offline,
    ...storage.env,
    ...(options.unclaimed ? {} : init),
    ...options.env,
  };
  const [command = "", ...args] = [...(options.wrapper ?? []), ...(options.command ?? [process.execPath, main])];
  const child = spawn(command, args, { env: env as unknown as NodeJS.ProcessEnv, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(child, "close").then(([code]) => code as number | null);
  const removeOwnStorage = () => (options.storage ? undefined : storage.remove());

  let output = "";
  const url = await new Promise<string>((resolve, reject) => {
    const collect = (chunk: Buffer) => {
      output += chunk.toString();
      const ready = /Toolgate is ready at (\S+)\n/.exec(output)?.[1];
      if (ready) resolve(ready);
    };
    child.stdout.on("data", collect);
    child.stderr.on("data", collect);
    void exited.then((exitCode) => reject(Object.assign(new Error(output), { exitCode })));
  }).catch(async (error: unknown) => {
    await removeOwnStorage();
    throw error;
  });

  const kill = (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    return exited;
  };
  return {
    url,
    setupLink: /\S+\/setup\?token=\S+/.exec(output)?.[0],
    storage,
    process: child,
    output: () => output,
    kill,
    async stop() {
      await kill();
      await removeOwnStorage();
    },
  };
}
