import type { NamedCommand } from "../program";

export const toolCommands: Record<string, NamedCommand> = {
  search: { summary: "Find tools for a task", load: async () => (await import("./search")).defineSearch },
  describe: { summary: "Show a tool and its arguments", load: async () => (await import("./describe")).defineDescribe },
  call: { summary: "Run a tool", load: async () => (await import("./call")).defineCall },
};
