import type { Command } from "commander";
import { gatewayOf, type Gateway } from "../gateway/gateway";
import { note } from "../output/print";
import { linesOf } from "./lines";
import { McpRelay } from "./relay";

const joined = (value: string, earlier?: string) => (earlier ? `${earlier},${value}` : value);

export function defineStdio(command: Command): void {
  command
    .description(
      "Serve the gateway's tools to an MCP client over stdin and stdout. It passes each message on to the gateway's " +
        "/mcp with your sign-in, so the tools and rules are the same.",
    )
    .option("--tools <groups>", "List only these groups of the gateway's tools, such as core,skills", joined)
    .option("--expose <services>", "Also list these services' own tools, such as github,slack", joined)
    .option("--prefix <prefix>", "Put this before the names of the gateway's tools")
    .option("--schemas <form>", "How exposed tools' schemas are listed: strict (the default) or full")
    .action(async ({ tools, expose, prefix, schemas }: Partial<Record<string, string>>) => {
      const given = Object.entries({ tools, expose, prefix, schemas }).filter(([, value]) => value !== undefined);
      const query = new URLSearchParams(given as [string, string][]).toString();
      const relay = new McpRelay(gatewayFinder(command), query ? `/mcp?${query}` : "/mcp", (line) =>
        process.stdout.write(`${line}\n`),
      );
      if (process.stdin.isTTY) note("Waiting for MCP messages. A client starts this command: see `toolgate connect`.");
      for await (const line of linesOf(process.stdin)) relay.take(line);
      relay.endListening();
    });
}

/** The first login may come after the start. From then on, a login to another gateway must not move a running client. */
function gatewayFinder(command: Command): () => Gateway {
  let gateway = gatewayOf(command);
  let isSettled = false;
  return () => {
    if (!isSettled) isSettled = (gateway = gatewayOf(command)).findKey() !== undefined;
    return gateway;
  };
}
