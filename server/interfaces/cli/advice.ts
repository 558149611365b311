import { stringifyJson } from "@/server/platform/json";
import type { Failure } from "./failure";

/** The gateway's messages speak of tools and fields. This is the same next step at a terminal. */
export function adviceOn({ code, details }: Failure): string | undefined {
  const text = (name: string) => (typeof details[name] === "string" ? details[name] : "");
  switch (code) {
    case "CONFIRMATION_REQUIRED":
      if (!text("confirm_token")) return undefined;
      return `${describeCall(details)}\nTo run it, repeat the command within five minutes with: --confirm-token ${text("confirm_token")}`;
    case "APPROVAL_REQUIRED":
      return `An approver decides at ${text("url")}\nThen repeat the command. With --wait, \`toolgate call\` waits for the decision.`;
    case "AUTH_REQUIRED":
    case "AUTH_EXPIRED":
      return text("url") && `Connect your account at ${text("url")}\nThen repeat the command.`;
    case "CONNECTION_SELECTION_REQUIRED":
      return `Choose one with --connection-id:\n${stringifyJson(details.connections, 2)}`;
    case "TOOL_NOT_FOUND":
      return "`toolgate search WORDS` finds tools.";
    case "PERMISSION_DENIED":
      return text("required_scope") === "admin" ? "To manage the gateway, run `toolgate login --admin`." : undefined;
    default:
      return undefined;
  }
}

/** With the final arguments, which defaults and policies may have changed. */
export function describeCall({ tool_name, connected_as, arguments: args }: Failure["details"]): string {
  const account = typeof connected_as === "string" ? ` as ${connected_as}` : "";
  return `${String(tool_name)}${account}, with ${stringifyJson(args ?? {}, 2)}`;
}
