import type { Command } from "commander";

export interface NamedCommand {
  summary: string;
  /** Adds its arguments, options and action. Only the command that runs is loaded. */
  load(): Promise<(command: Command) => void>;
  /** It works on the server's files, so it has no `--url` or `--json`. */
  isLocal?: true;
}

/** The commands with code of their own, in the order of the help. Every operation with a route is one too. */
export const namedCommands: Record<string, NamedCommand> = {
  serve: {
    summary: "Run the gateway. The same as no command",
    load: async () => (await import("./server-commands")).defineServe,
    isLocal: true,
  },
  connect: {
    summary: "Write a client's configuration for this gateway",
    load: async () => (await import("./connect/command")).defineConnect,
  },
  stdio: {
    summary: "Serve the gateway's tools to a client that only speaks stdio",
    load: async () => (await import("./stdio/command")).defineStdio,
  },
  export: {
    summary: "Write services, groups, permissions and policies as YAML",
    load: async () => (await import("./configuration/command")).defineExport,
  },
  apply: {
    summary: "Show what a configuration file would change, and change it",
    load: async () => (await import("./configuration/command")).defineApply,
  },
  "reset-password": {
    summary: "Print a link that sets a person's password, on the server's machine",
    load: async () => (await import("./server-commands")).defineResetPassword,
    isLocal: true,
  },
};
