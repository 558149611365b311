import { z } from "zod";
import { shorten } from "@/server/platform/text";
import type { OperationContext } from "../operations/operation";
import { describeInFull, rowReliability, summarize } from "../reliability/figures";
import type { CatalogTool } from "./catalog";
import { toolDescriber, toolRow } from "./tool-row";

const summaryCharacters = 300;

export const detailField = z.enum(["summary", "full"]).describe("summary cuts long descriptions.");
export type Detail = z.output<typeof detailField>;

/** A tool in a search or a listing. */
export const listedRow = toolRow.extend({
  description_truncated: z.literal(true).optional().describe("describe_tool has all of it."),
  reliability: rowReliability.optional().describe("Absent if nobody has called it in 30 days."),
});
type ListedRow = z.output<typeof listedRow>;

export async function rowLister(context: OperationContext, detail: Detail): Promise<(tool: CatalogTool) => ListedRow> {
  const describeTool = await toolDescriber(context);
  const { byTool, readAtMs } = await context.core.reliability.of(context.caller.organization.id);
  return (tool) => {
    const row: ListedRow = describeTool(tool);
    if (detail === "summary" && row.description.length > summaryCharacters) {
      row.description = shorten(row.description, summaryCharacters);
      row.description_truncated = true;
    }
    const ledger = byTool.get(tool.name);
    if (ledger) row.reliability = detail === "full" ? describeInFull(ledger, readAtMs) : summarize(ledger);
    return row;
  };
}
