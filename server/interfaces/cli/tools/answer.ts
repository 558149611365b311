import { stringifyJson } from "@/server/platform/json";
import type { InputOf, OutputOf } from "../gateway/gateway";

export type Call = InputOf<"execute_tool">;
export type Answer = OutputOf<"execute_tool">;

export const resultText = ({ result = null }: Answer) =>
  typeof result === "string" ? result : `${stringifyJson(result, 2)}\n`;

/** All that an answer holds beside its result, for people. */
export function describeRest(answer: Answer, isSaved: boolean): string[] {
  const { status, success, tool_name, execution_id, result, attachments, truncation, ...rest } = answer;
  const lines = Object.entries(rest).map(
    ([name, value]) => `${name}: ${typeof value === "string" ? value : stringifyJson(value)}`,
  );
  if (attachments && !isSaved) {
    const types = attachments.map(({ type }) => type as string).join(", ");
    lines.push(`Attached: ${types}. --output PATH saves files, and --json shows them.`);
  }
  return lines;
}

export function describeCuts({ execution_id, truncation }: Answer): string {
  const cuts = (truncation?.cuts ?? []).map(
    ({ part = "result", path, kept, total, unit }) => `${path || part} has ${kept} of ${total} ${unit}`,
  );
  const rest = `\`toolgate fetch-result ${execution_id}\` reads on without running the tool again`;
  return `The result is cut: ${cuts.join("; ")}.\n--whole or --output gets all of a result, and ${rest}.`;
}
