import type { Command } from "commander";

export function defineStdio(command: Command): void {
  command.action(() => command.help({ error: true }));
}
