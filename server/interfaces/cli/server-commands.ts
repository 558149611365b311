import type { Command } from "commander";
import { readConfig } from "@/server/platform/config";
import { StartupError } from "@/server/platform/errors";
import { Failure } from "./failure";

// These work on the server's own machine, with its settings, and need no sign-in.

export async function runServer(options: { isDevelopment: boolean }): Promise<void> {
  try {
    const { serve } = await import("./serve");
    await serve(readConfig(process.env), options);
  } catch (error) {
    console.error("Toolgate can't start.", error instanceof StartupError ? error.message : error);
    process.exit(1);
  }
}

/** Only for its help and its refusals: `main.ts` runs a plain `serve`. */
export function defineServe(command: Command): void {
  command
    .description("Run the gateway. Its settings are environment variables, such as PORT and TOOLGATE_URL.")
    .action(() => {
      throw new Failure("INVALID_ARGUMENTS", "serve takes no options. Set PORT or TOOLGATE_URL in the environment.");
    });
}

export function defineResetPassword(command: Command): void {
  command.argument("<email>").action(async (email: string) => {
    const { printResetLink } = await import("./reset-password");
    await printResetLink(readConfig(process.env), email);
  });
}
