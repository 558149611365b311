import { canonicalJson } from "@/server/platform/canonical-json";
import { digest } from "@/server/platform/crypto/tokens";
import { mapLeaves, stringifyJson, type Json } from "@/server/platform/json";
import { wholeCharacterAt } from "@/server/platform/text";
import { asUnicodeEscapes } from "@/server/platform/unicode-escapes";
import type { JudgedCall } from "../execution/judge";
import type { OperationContext } from "../operations/operation";
import { formatCents } from "../wallet/money";

/** What a consent is bound to, the price included. That of a run's step is no other run's, and no lone call's. */
export function digestOfCall({ caller, origin }: OperationContext, { tool, connection, args }: JudgedCall): string {
  const place = origin.step ? [origin.step.runId, origin.step.number] : [];
  const cents = tool.settings.price_per_call_cents;
  const terms = [...place, ...(cents ? [{ cents }] : [])];
  return digest(canonicalJson([caller.member.id, caller.key?.id ?? null, tool.id, connection.id, args, ...terms]));
}

/** The call as its own caller is shown it. */
export async function showCall({ core }: OperationContext, { tool, connection, args }: JudgedCall) {
  const cost_cents = tool.settings.price_per_call_cents;
  return {
    tool_name: tool.name,
    connection_id: connection.id,
    connection_name: connection.name,
    connected_as: connection.connectedAs,
    ...(cost_cents && { cost_cents }),
    arguments: await core.storedResults.work.maskArguments(args, connection.secrets),
  };
}

export type ShownCall = Awaited<ReturnType<typeof showCall>>;

const maxPromptedText = 4000;
// JSON has escaped the control characters already.
const invisible = /(?! )[\p{Cf}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u007f-\u009f\u2800]/gu;

function abridge(leaf: Json): Json {
  if (typeof leaf !== "string" || leaf.length <= maxPromptedText) return leaf;
  const end = wholeCharacterAt(leaf, maxPromptedText);
  return `${leaf.slice(0, end)}… [${leaf.length - end} more characters are not shown]`;
}

/** The question for a person, in plain text that hides nothing without saying so. */
export function promptFor({
  tool_name,
  connection_name,
  connected_as = connection_name,
  cost_cents,
  arguments: args,
}: ShownCall): string {
  const account = connected_as ? ` as ${stringifyJson(connected_as)}` : "";
  const price = cost_cents ? ` for ${formatCents(cost_cents)}` : "";
  const text = `Run ${tool_name}${account}${price} with these arguments?\n\n${stringifyJson(mapLeaves(args, abridge), 2)}`;
  return text.replace(invisible, asUnicodeEscapes);
}
