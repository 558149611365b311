import type { Command } from "commander";

export function defineConnect(command: Command): void {
  command.action(() => command.help({ error: true }));
}
