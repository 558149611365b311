import { spawn } from "node:child_process";
import { once } from "node:events";

export interface RunningDemo {
  url: string;
  email: string;
  password: string;
  apiKey: string;
  dataDir: string;
  stop(): Promise<unknown>;
}

/** Starts the demo of the present build in a process of its own, and reads what it prints as a person would. */
export async function launchDemo(env: Record<string, string> = {}): Promise<RunningDemo> {
  const child = spawn(process.execPath, ["--import", "tsx", "demo/main.ts"], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  child.stderr.pipe(process.stderr, { end: false });
  // Its server and its data-plane agent write to the same pipe, so this waits for their end too.
  const exited = once(child, "close");
  let printed = "";
  await new Promise<void>((resolve, reject) => {
    child.stdout.on("data", (chunk: Buffer) => {
      if ((printed += chunk.toString()).includes("Ctrl+C")) resolve();
    });
    void exited.then(() => reject(new Error("The demo ended before it was ready.")));
  });
  const read = (pattern: RegExp) => pattern.exec(printed)?.[1] ?? "";
  return {
    url: read(/ready at (http:\/\/[^/]+)/),
    email: read(/Email +(\S+)/),
    password: read(/Password +(\S+)/),
    apiKey: read(/Bearer ([^"]+)/),
    dataDir: read(/deletes (.+)\.\n/),
    stop() {
      child.kill("SIGINT");
      return exited;
    },
  };
}
