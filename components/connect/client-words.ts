import { knownTexts } from "@/components/i18n/known-texts";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import type { Client } from "@/server/core/clients/clients";
import { placeOf, plainHttpWarning, whyUnreachable } from "@/server/core/clients/reach";

// The `toolgate` command says the same in English. A test keeps the two in step.

export const clientText = knownTexts([
  msg("Another client"),
  msg("Start Claude Code, type `/mcp`, choose `toolgate` and sign in."),
  msg("Restart Claude Desktop."),
  msg(
    "Claude Desktop from the Microsoft Store keeps this file elsewhere: Settings → Developer → Edit Config shows where.",
  ),
  msg("In Claude, open Connectors, choose Add custom connector and paste this address."),
  msg("Choose Connect and sign in. The connector then works in Claude's desktop and mobile apps too."),
  msg("In Cursor's MCP settings, connect `toolgate` and sign in."),
  msg("In VS Code, run MCP: List Servers, start `toolgate` and sign in."),
  msg("Run `codex mcp login toolgate` and sign in."),
  msg(
    "In ChatGPT, add a custom MCP server under Plugins (Apps in older versions), with this address and OAuth. Your workspace may ask for developer mode first.",
  ),
  msg("Sign in when ChatGPT asks."),
  msg("Start Gemini CLI, type `/mcp auth toolgate` and sign in."),
  msg("Refresh the MCP servers in Cascade's settings, and sign in."),
  msg("Versions named Devin Desktop keep this file elsewhere, such as `~/.config/devin/mcp_config.json`."),
  msg("Run `openclaw mcp login toolgate` and sign in."),
  msg("Add a remote (Streamable HTTP) MCP server with this address."),
  msg("A client that speaks OAuth opens the sign-in by itself."),
]);

export function obstacleOf(t: Translate, client: Client, gatewayUrl: string): string | undefined {
  const url = new URL(gatewayUrl);
  return (
    whyUnreachable(client, gatewayUrl) &&
    t(
      "{name} calls from its own servers, and {origin} {place, select, loopback {works only on the gateway's own machine} private {is on a private network} other {is not HTTPS}}. Give Toolgate a public HTTPS address in `TOOLGATE_URL`, or use a client that runs on your computer.",
      { name: client.name, origin: url.origin, place: placeOf(url) },
    )
  );
}

export const httpWarningOf = (t: Translate, gatewayUrl: string) =>
  plainHttpWarning(gatewayUrl) &&
  t(
    "{gatewayUrl} is not HTTPS. Keys and tokens cross the network unencrypted, and many clients refuse to sign in there.",
    { gatewayUrl },
  );
