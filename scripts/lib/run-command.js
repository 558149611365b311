import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { inProject, projectRoot } from "./project.js";
import { ScriptError } from "./script-error.js";

/**
 * @typedef {object} CommandOptions
 * @property {Record<string, string | undefined>} [env] Added to this process's own.
 * @property {"inherit" | "ignore" | NodeJS.WriteStream} [stdout]
 * @property {string} [advice] What to do if the command fails.
 */

export const stopSignals = /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]);

/**
 * Runs a command in the project's root. A signal to this process stops the command first, so it leaves no orphan.
 * @param {string} label Names the command in a failure.
 * @param {string[]} command
 * @param {CommandOptions} [options]
 */
export async function runCommand(label, [program = "", ...args], options = {}) {
  const { env, stdout = "inherit", advice = "See its output above." } = options;
  const child = spawn(program, args, {
    cwd: projectRoot,
    env: { ...process.env, ...env },
    stdio: ["inherit", stdout, "inherit"],
  });
  /** @param {NodeJS.Signals} signal */
  const forward = (signal) => {
    child.once("exit", () => process.exit(128 + constants.signals[signal]));
    child.kill(signal);
  };
  // Ahead of any listener that exits at once.
  for (const signal of stopSignals) process.prependListener(signal, forward);
  try {
    await once(child, "exit");
  } finally {
    for (const signal of stopSignals) process.off(signal, forward);
  }
  if (child.exitCode !== 0) {
    throw new ScriptError(`${label} failed (${child.signalCode ?? `exit code ${child.exitCode}`}). ${advice}`);
  }
}

// Called by their files, because the links in node_modules/.bin need a shell on Windows.
const toolEntries = {
  next: "next/dist/bin/next",
  playwright: "@playwright/test/cli.js",
  prisma: "prisma/build/index.js",
  vitest: "vitest/vitest.mjs",
};

/**
 * Runs the command line of one of the project's dependencies.
 * @param {keyof typeof toolEntries} tool
 * @param {string[]} args
 * @param {CommandOptions} [options]
 */
export function runTool(tool, args, options) {
  const entry = inProject("node_modules", toolEntries[tool]);
  return runCommand(`${tool} ${args[0]}`, [process.execPath, entry, ...args], options);
}

/**
 * Runs the npm that started this script, or else the one on PATH.
 * @param {string[]} args
 * @param {CommandOptions} [options]
 */
export function runNpm(args, options) {
  const entry = process.env.npm_execpath;
  const npm = entry?.endsWith("npm-cli.js") ? [process.execPath, entry] : ["npm"];
  // Stdout belongs to the command that is being built for.
  return runCommand(`npm ${args[0]}`, [...npm, ...args], { stdout: process.stderr, ...options });
}
