import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { inProject, projectRoot } from "@/scripts/lib/project";
import { ScriptError } from "@/scripts/lib/script-error";

const startTimeoutMs = 60_000;
const stopTimeoutMs = 10_000;
const running = new Set<ChildProcess>();

process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

/** Node's arguments for running one of the servers in `bench/servers`. */
export function benchServer(name: string, ...args: string[]): string[] {
  return ["--import", "tsx", inProject("bench", "servers", `${name}.ts`), ...args];
}

/** Starts a Node process, and waits until it prints a line that matches `ready`. Gives that pattern's first group. */
export function startProcess(label: string, args: string[], ready: RegExp, env = process.env) {
  const child = spawn(process.execPath, args, { cwd: projectRoot, env, stdio: ["ignore", "pipe", "inherit"] });
  running.add(child);
  return new Promise<{ pid: number; announced: string }>((resolve, reject) => {
    setTimeout(() => reject(new ScriptError(`${label} was not ready in time.`)), startTimeoutMs).unref();
    child.on("error", reject).on("exit", (code, signal) => {
      running.delete(child);
      reject(new ScriptError(`${label} stopped (${String(signal ?? code)}) before it was ready.`));
    });
    createInterface(child.stdout).on("line", (line) => {
      const announced = ready.exec(line)?.[1];
      if (announced && child.pid) resolve({ pid: child.pid, announced });
    });
  });
}

/** Last started first, so that no gateway loses its upstream. */
export async function stopProcesses(): Promise<void> {
  for (const child of [...running].reverse()) {
    if (!running.has(child)) continue;
    const impatience = setTimeout(() => child.kill("SIGKILL"), stopTimeoutMs);
    child.kill();
    await once(child, "exit");
    clearTimeout(impatience);
  }
}
