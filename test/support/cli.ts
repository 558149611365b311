import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { temporaryFolder } from "./processes";

export const toolgateBin = join(import.meta.dirname, "../../bin/toolgate.js");

const fakeTerminal = new URL("fake-terminal.js", import.meta.url).href;

interface RunOptions {
  stdin?: string | Uint8Array;
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Makes its streams pass for a terminal of this width. */
  columns?: number;
}

/** The `toolgate` command, for one test, with a new folder as its home and working directory. */
export async function commandLine(settings: { url?: string; apiKey?: string } = {}) {
  const home = await temporaryFolder();
  const env = { PATH: process.env.PATH, HOME: home, TOOLGATE_URL: settings.url, TOOLGATE_API_KEY: settings.apiKey };

  /** Leaves stdin open. */
  function start(args: string[], options: RunOptions = {}) {
    const terminal = options.columns ? ["--import", `${fakeTerminal}?columns=${options.columns}`] : [];
    const child = spawn(process.execPath, [...terminal, toolgateBin, ...args], {
      cwd: options.cwd ?? home,
      env: { ...env, ...options.env },
    });
    onTestFinished(() => void child.kill());
    const chunks: Buffer[] = [];
    let stderr = "";
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stderr.setEncoding("utf8").on("data", (chunk) => (stderr += chunk));
    // It may end before it reads its input.
    child.stdin.on("error", () => undefined);
    const output = () => ({ stdout: Buffer.concat(chunks).toString(), stderr, bytes: Buffer.concat(chunks) });
    const ended = once(child, "close").then(([code]) => ({ code: code as number | null, ...output() }));
    return { child, output, ended };
  }

  function run(args: string[], options: RunOptions = {}) {
    const { child, ended } = start(args, options);
    child.stdin.end(options.stdin);
    return ended;
  }

  /** Adds `--json`, and parses the answer as `body`. */
  async function json(args: string[], options?: RunOptions) {
    const result = await run([...args, "--json"], options);
    return { ...result, body: JSON.parse(result.stdout) };
  }

  return { home, env, start, run, json };
}
