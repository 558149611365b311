import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { stat } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { messageOf, systemCodeOf, ToolgateError } from "@/server/platform/errors";

export interface Program {
  command: string;
  args: string[];
  cwd?: string;
  env: Record<string, string>;
  /** Hides its secrets in what it prints. That must come before any cut, which could leave half of one. */
  mask(text: string): string;
}

export interface ServerProcess {
  child: ChildProcessWithoutNullStreams;
  /** Resolves once its whole process group has ended or been killed. */
  stop(): Promise<void>;
}

/**
 * Waits for its input to close, which the system does even for a gateway that is killed, and then ends the group:
 * a second to leave by itself, a second after SIGTERM, then SIGKILL. It is given nothing but the group's number.
 */
const watchdogScript = `
read group || exit
read closed
for signal in TERM KILL; do
  for tick in 1 2 3 4 5 6 7 8 9 10; do kill -s 0 -- "-$group" || exit; sleep 0.1; done
  kill -s "$signal" -- "-$group"
done`;

function minimalEnvironment() {
  const HOME = homedir();
  // Node's own folder has `npx`, and ~/.local/bin has `uvx`.
  const folders = [dirname(process.execPath), join(HOME, ".local/bin"), "/usr/local/bin", "/usr/bin", "/bin"];
  return { HOME, PATH: [...new Set(folders)].join(delimiter) };
}

// Next.js's types claim that every environment has NODE_ENV.
const asEnvironment = (variables: Record<string, string>) => variables as NodeJS.ProcessEnv;

export const peerOf = ({ command }: Program) => `\`${command}\``;

/** Starts the program, with no shell, as the leader of a process group that can't outlive this process. */
export async function startProcess(program: Program): Promise<ServerProcess> {
  const minimal = minimalEnvironment();
  // Not the gateway's own folder, where a server could pick up its settings.
  const { command, args, cwd = minimal.HOME } = program;
  const env = { ...minimal, ...program.env };
  const watchdog = spawn("/bin/sh", ["-c", watchdogScript], {
    detached: true,
    env: asEnvironment(minimal),
    stdio: ["pipe", "ignore", "ignore"],
  });
  const watched = new Promise((resolve) => watchdog.on("close", resolve));
  try {
    if (watchdog.pid === undefined) await once(watchdog, "spawn");
    watchdog.stdin.on("error", () => undefined);
    const child = spawn(command, args, { cwd, env: asEnvironment(env), detached: true });
    if (child.pid === undefined) await once(child, "spawn");
    watchdog.stdin.write(`${child.pid}\n`);
    // A write to a process that has gone. Its exit says more.
    child.stdin.on("error", () => undefined);
    return {
      child,
      async stop() {
        child.stdin.destroy();
        watchdog.stdin.end();
        await watched;
        // A process that left the group may still hold them.
        for (const output of [child.stdout, child.stderr]) output.destroy();
      },
    };
  } catch (error) {
    if (watchdog.pid !== undefined) watchdog.stdin.end();
    const cause = watchdog.pid === undefined ? messageOf(error) : await causeOf(error, cwd, program);
    throw new ToolgateError("UPSTREAM_ERROR", `Could not start ${peerOf(program)}: ${cause}.`);
  }
}

async function causeOf(error: unknown, cwd: string, { command, env }: Program): Promise<string> {
  const folder = await stat(cwd).catch(() => undefined);
  if (!folder?.isDirectory()) return `its working folder ${cwd} does not exist. Give another as \`cwd\``;
  const code = systemCodeOf(error);
  if (code === "EACCES") return "it is not an executable file that Toolgate's user may run";
  if (code !== "ENOENT") return messageOf(error);
  if (/\s/.test(command)) return "there is no such program. No shell reads the command: give its arguments as `args`";
  if (command.includes("/")) return "there is no such program";
  return `it is not in ${env.PATH ? "the given PATH" : minimalEnvironment().PATH}. Give its full path`;
}
