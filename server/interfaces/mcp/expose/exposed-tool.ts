import type { Tool } from "@modelcontextprotocol/server";
import type { CatalogTool } from "@/server/core/catalog/catalog";
import { describeConsent, mostEffectOf } from "@/server/core/consent/decide-consent";
import type { Caller } from "@/server/core/identity/caller";
import { reads } from "@/server/core/operations/operation";
import type { JsonObject } from "@/server/platform/json";
import { shorten } from "@/server/platform/text";
import type { ToolView } from "../tool-list";
import { tokenArgument } from "@/server/core/listed-schemas/aliases";
import { strictFormOf, toWholeSchema } from "@/server/core/listed-schemas/listed-schema";

// Some clients cut a description here, which would lose what is added at its end.
const maxDescription = 2048;
const tokenProperty = {
  type: "string",
  description:
    "Leave out at first. If the answer is confirmation_required and your user agrees, or approval_required and it is approved, repeat the call with its token.",
};
const writes = { readOnlyHint: false, destructiveHint: true, idempotentHint: false };

/** A service's tool as this caller's client is shown it. `full` is their schema of it. */
export function describeExposed(
  caller: Caller,
  tool: CatalogTool,
  full: JsonObject,
  name: string,
  { prefix, schemas }: ToolView,
): Tool {
  const { schema, choices, isAbridged } = (schemas === "full" && toWholeSchema(full)) || strictFormOf(full);
  const { needs_confirmation, consent_rules = [] } = describeConsent(caller, tool);
  const token = (needs_confirmation || consent_rules.length > 0) && { [tokenArgument]: tokenProperty };

  const { tips, deprecation_message, sunset_date } = tool.settings;
  const notes = [
    tool.deprecated && `Deprecated${sunset_date ? `, and stops at ${sunset_date}` : ""}. ${deprecation_message ?? ""}`,
    ...consent_rules.map(
      ({ demand, when }) =>
        `Needs ${demand === "approval" ? "a person's approval" : "a confirmation"}${when ? ` when ${when}` : ""}.`,
    ),
    ...choices,
    tips,
  ];
  const added = shorten(notes.filter(Boolean).join("\n"), maxDescription / 2);
  const own = shorten(tool.description, maxDescription - added.length - 200);
  const isWhole = !isAbridged && own === tool.description && added.length < maxDescription / 2 - 1;
  const pointer = !isWhole && `This is abridged: ${prefix}describe_tool has all of \`${tool.name}\`.`;
  return {
    name,
    description: [own || tool.sourceName, added, pointer].filter(Boolean).join("\n\n"),
    inputSchema: { ...schema, properties: { ...schema.properties, ...token } },
    annotations: { ...(mostEffectOf(tool) === "read" ? reads : writes), openWorldHint: true },
  };
}
