import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { inProject, projectRoot } from "./project.js";
import { ScriptError } from "./script-error.js";

/** @typedef {{ env?: Record<string, string | undefined>, stdout?: "inherit" | "stderr" | "ignore" }} CommandOptions */

export const stopSignals = /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]);

/**
 * Runs a command in the project's root. A signal to this process stops the command first, so it leaves no orphan.
 * @param {string} label Names the command in a failure.
 * @param {string[]} command
 * @param {CommandOptions} [options]
 */
export async function runCommand(label, [program = "", ...args], { env, stdout = "inherit" } = {}) {
  const child = spawn(program, args, {
    cwd: projectRoot,
    env: { ...process.env, ...env },
    stdio: ["inherit", stdout === "stderr" ? process.stderr : stdout, "inherit"],
  });
  /** @param {NodeJS.Signals} signal */
  const forward = (signal) => {
    child.once("exit", () => process.exit(128 + constants.signals[signal]));
    child.kill(signal);
  };
  for (const signal of stopSignals) process.on(signal, forward);
  try {
    await once(child, "exit");
  } finally {
    for (const signal of stopSignals) process.off(signal, forward);
  }
  if (child.exitCode !== 0) {
    throw new ScriptError(
      `${label} failed (${child.signalCode ?? `exit code ${child.exitCode}`}). See its output above.`,
    );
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
