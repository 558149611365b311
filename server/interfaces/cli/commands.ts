import type { NamedCommand } from "./program";
import { toolCommands } from "./tools/commands";

/** The commands with code of their own, in the order of the help. Every operation with a route is one too. */
export const namedCommands: Record<string, NamedCommand> = {
  serve: {
    summary: "Run the gateway. The same as no command",
    load: async () => (await import("./server-commands")).defineServe,
    isLocal: true,
  },
  agent: {
    summary: "Run a data-plane agent, which serves a private network's services",
    load: async () => (await import("./agent-command")).defineAgent,
    isLocal: true,
  },
  login: {
    summary: "Sign in to a gateway",
    load: async () => (await import("./account/login")).defineLogin,
  },
  logout: {
    summary: "End the sign-in, and forget it",
    load: async () => (await import("./account/logout")).defineLogout,
  },
  whoami: {
    summary: "Show who you are signed in as",
    load: async () => (await import("./account/whoami")).defineWhoami,
  },
  ...toolCommands,
  skills: {
    summary: "Pull skills into folders, and push them back",
    load: async () => (await import("./skills/command")).defineSkills,
  },
  logs: {
    summary: "List calls, show one, or follow them",
    load: async () => (await import("./logs/command")).defineLogs,
    isEndless: true,
  },
  connect: {
    summary: "Write a client's configuration for this gateway",
    load: async () => (await import("./connect/command")).defineConnect,
  },
  stdio: {
    summary: "Serve the gateway's tools to a client that only speaks stdio",
    load: async () => (await import("./stdio/command")).defineStdio,
    isEndless: true,
  },
  export: {
    summary: "Write services, groups, permissions and policies as YAML",
    load: async () => (await import("./configuration/command")).defineExport,
  },
  apply: {
    summary: "Show what a configuration file would change, and change it",
    load: async () => (await import("./configuration/command")).defineApply,
  },
  operations: {
    summary: "List the other commands, with what each does",
    load: async () => (await import("./operations/command-list")).defineOperations,
  },
  backup: {
    summary: "Write the whole database to a file, while the server runs",
    load: async () => (await import("./maintenance/backup-commands")).defineBackup,
    isLocal: true,
  },
  restore: {
    summary: "Fill an empty data folder or database from a backup",
    load: async () => (await import("./maintenance/backup-commands")).defineRestore,
    isLocal: true,
  },
  "move-to-postgresql": {
    summary: "Copy the data folder's database into the empty one of DATABASE_URL",
    load: async () => (await import("./maintenance/backup-commands")).defineMove,
    isLocal: true,
  },
  "rotate-secret": {
    summary: "Replace the root secret, with the server stopped",
    load: async () => (await import("./maintenance/rotate-command")).defineRotateSecret,
    isLocal: true,
  },
  doctor: {
    summary: "Check this installation, and say what to fix",
    load: async () => (await import("./maintenance/doctor-command")).defineDoctor,
    isLocal: true,
  },
  "reset-password": {
    summary: "Print a link that sets a person's password, on the server's machine",
    load: async () => (await import("./server-commands")).defineResetPassword,
    isLocal: true,
  },
};
