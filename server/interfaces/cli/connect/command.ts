import { Option, type Command } from "commander";
import { clients, defaultServerName, findClient, type Client } from "@/server/core/clients/clients";
import { Failure } from "../failure";
import { gatewayOf } from "../gateway/gateway";
import { note, print, printJson } from "../output/print";
import { givenAddress, wantsJson } from "../shared-options";
import { connectClient, type ConnectOptions, type Report } from "./connect-client";

const clientIds = clients.map(({ id }) => id).join(", ");

/** Its refusal doesn't repeat the value, which may be a key given by mistake. */
const matching = (pattern: RegExp, rule: string) => (typed: string) => {
  if (!pattern.test(typed.trim())) throw new Failure("INVALID_ARGUMENTS", rule);
  return typed.trim();
};

export function defineConnect(command: Command): void {
  command
    .description(
      "Add Toolgate to a client's configuration, and keep all else in the file. " +
        "No secret is written unless you ask: the client signs you in.",
    )
    .argument("[client...]", clientIds)
    .usage("[options] <client>")
    .addOption(
      new Option("--scope <scope>", "For all your projects, or in this folder's own file")
        .choices(["user", "project"])
        .default("user"),
    )
    .addOption(new Option("--project", "The same as --scope project").implies({ scope: "project" }))
    .option("--file <path>", "Write this file in place of the client's usual one")
    .option(
      "--name <name>",
      "The entry's name",
      matching(/^[a-z][\w-]{0,63}$/i, "--name takes up to 64 letters, digits, - and _, starting with a letter."),
      defaultServerName,
    )
    .option("--stdio", "Have the client run `toolgate stdio`, which uses your `toolgate login`")
    .addOption(
      new Option("--key-env <variable>", "Have the client read a key from this environment variable")
        .argParser(
          matching(/^(?!tg[a-z]*_)[A-Za-z_]\w*$/, "--key-env takes the variable's name, such as TOOLGATE_API_KEY."),
        )
        .conflicts(["withKey", "stdio"]),
    )
    .option("--with-key", "Write the key in TOOLGATE_API_KEY into the file")
    .option("--force", "Replace an entry even if that loses its key or its program")
    .option("--dry-run", "Print the entry and what would happen, and write nothing")
    .addOption(new Option("--print", "The same as --dry-run").implies({ dryRun: true }))
    .addHelpText("after", "\nExample:\n  toolgate connect cursor --url https://toolgate.example.com")
    .action(async (words: string[], options: ConnectOptions) => {
      const client = requireClient(words.join(" "));
      const address = { gatewayUrl: gatewayOf(command).url, search: searchOf(givenAddress(command)) };
      const report = await connectClient(client, address, options);
      if (wantsJson(command)) printJson(report);
      else tell(client, report);
    });
}

const addressOptions = ["tools", "expose", "prefix", "schemas"];

/** Any other option could be a key, which must not be written unasked, and `toolgate stdio` would not start with it. */
function searchOf(address = ""): string | undefined {
  const search = /\?[^#\s]+/.exec(address)?.[0];
  if ([...new URLSearchParams(search).keys()].every((name) => addressOptions.includes(name))) return search;
  throw new Failure("INVALID_ARGUMENTS", `The address takes only these options: ${addressOptions.join(", ")}.`);
}

function requireClient(typed: string): Client {
  const client = findClient(typed);
  if (client) return client;
  const problem = typed ? `No client is named \`${typed}\`.` : "Name a client.";
  throw new Failure("INVALID_ARGUMENTS", `${problem} Choose from: ${clientIds}.`);
}

function tell({ name: client, entryCommand }: Client, report: Report): void {
  const { outcome, name, file = "", url, dry_run, configuration, warnings, next_steps } = report;
  const headline = {
    added: `${dry_run ? "Would add" : "Added"} \`${name}\` (${url}) to ${file}.`,
    updated: `${dry_run ? "Would update" : "Updated"} \`${name}\` (${url}) in ${file}.`,
    unchanged: `${file} already has \`${name}\` (${url}).`,
    manual: entryCommand
      ? `${client} writes its own file. Run this:`
      : `${client} has no file that this command knows. Its MCP address is ${url}`,
  }[outcome];
  // In a dry run, a pipe gets the configuration alone.
  const say = dry_run && configuration ? note : print;
  say(headline);
  if (configuration && (dry_run || outcome === "manual")) print(configuration);
  warnings.forEach(note);
  next_steps.forEach(say);
}
