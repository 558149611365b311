import type { Command } from "commander";

export function defineExport(command: Command): void {
  command.action(() => command.help({ error: true }));
}

export function defineApply(command: Command): void {
  command.action(() => command.help({ error: true }));
}
