import { Option, type Command } from "commander";

class GatewayOption extends Option {}

/** Gives a command and its subcommands `--url` and `--json`. A command that has a `--url` of its own keeps it. */
export function addSharedOptions(command: Command): void {
  const hasOwnUrl = command.options.some((option) => option.long === "--url");
  if (!hasOwnUrl) {
    const help = "The gateway. Else TOOLGATE_URL, the latest login, or http://localhost:3000";
    command.addOption(new GatewayOption("--url <address>", help));
  }
  command.option("--json", "Print the gateway's answer as JSON, a failure too");
  command.commands.forEach(addSharedOptions);
}

/** Before or after the command's name. */
export function givenAddress(command: Command | null): string | undefined {
  if (!command) return undefined;
  const isShared = command.options.some((option) => option instanceof GatewayOption);
  return (isShared ? command.opts<{ url?: string }>().url : undefined) ?? givenAddress(command.parent);
}

export const wantsJson = (command: Command) => command.optsWithGlobals<{ json?: true }>().json === true;
