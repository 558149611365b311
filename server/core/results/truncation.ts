import { z } from "zod";
import { limits } from "@/server/platform/limits";
import type { ToolOutput } from "@/server/providers/provider";
import type { CatalogTool } from "../catalog/catalog";

/** The parts of an answer that can be cut, and so fetched. */
export const partField = z.enum(["result", "upstream_text", "attachments", "error"]);
export type Part = z.output<typeof partField>;

export const maxResponseCharsField = z
  .int()
  .min(limits.minResponseCharacters)
  .max(limits.maxResponseCharacters)
  .optional()
  .describe(`A longer result is cut, and truncation says where. The default is ${limits.defaultResponseCharacters}.`);

const cutShape = z.object({
  part: partField.optional().describe("If not result."),
  path: z.string(),
  unit: z.enum(["items", "keys", "characters"]),
  kept: z.int(),
  total: z.int(),
  offset: z.int().describe("Where the rest starts."),
});
export type ReportedCut = z.output<typeof cutShape>;

export const truncationShape = z.object({
  max_response_chars: z.int(),
  original_chars: z.int().optional().describe("The length of the result's JSON before the cut."),
  cuts: z.array(cutShape),
  reason: z.literal("row_cap").optional().describe("A connector's system had more rows, which were not read."),
  row_count: z.int().optional().describe("The rows that were read."),
  hint: z.string().optional(),
  note: z.string(),
});
export type Truncation = z.output<typeof truncationShape>;

export interface CappedTool extends Pick<CatalogTool, "settings">, Partial<Pick<CatalogTool, "effect">> {
  /** False if the whole answer is not kept. */
  storesPayloads?: boolean;
}

export function capOf(tool: CappedTool | undefined, asked: number = limits.defaultResponseCharacters): number {
  return Math.min(asked, tool?.settings.max_response_chars ?? asked);
}

/** A cut leaves room for its own report, since some clients put an answer past the default cap into a file. */
export function budgetOf(cap: number): number {
  return cap - Math.min(2000, Math.floor(cap / 25));
}

interface Circumstances {
  tool: CappedTool | undefined;
  cap: number;
  /** The inputs of this request that its cuts depend on. */
  repeated?: (string | false)[];
  originalChars?: number;
}

export function reportCuts(
  cuts: ReportedCut[],
  { tool, cap, repeated = [], originalChars }: Circumstances,
): Truncation {
  const sentences = [
    "This answer is not whole: each entry of cuts lost its end.",
    ...(tool?.storesPayloads === false ? adviceWithoutCopy(tool) : adviceOnFetching(cuts, repeated)),
    cap === tool?.settings.max_response_chars && `An admin limits this tool's answers to ${cap} characters.`,
  ];
  return { max_response_chars: cap, original_chars: originalChars, cuts, note: sentences.filter(Boolean).join(" ") };
}

/** Beside whatever was cut for its size. */
export function reportRowCut(
  { rowCount, hint }: NonNullable<ToolOutput["rowCut"]>,
  cap: number,
  bySize?: Truncation,
): Truncation {
  const note = `The system has more than these ${rowCount} rows. They were not read, so fetch_result doesn't have them. ${hint}`;
  return {
    ...(bySize ?? { max_response_chars: cap, cuts: [] }),
    ...{ reason: "row_cap", row_count: rowCount, hint },
    note: bySize ? `${bySize.note} ${note}` : note,
  };
}

function adviceOnFetching(cuts: ReportedCut[], repeated: (string | false)[]) {
  const inputs = `${cuts.some(({ part }) => part) ? "part, " : ""}path and offset`;
  const same = repeated.map((name) => (name ? `, the same ${name}` : "")).join("");
  return [
    `For the rest, call fetch_result with this execution_id${same} and a cut's ${inputs}. Don't run the tool again.`,
    cuts.some(({ kept }) => kept === 0) && "Where nothing fits, as_text gives the JSON in pieces.",
  ];
}

function adviceWithoutCopy({ effect }: CappedTool) {
  return [
    "The rest wasn't kept, since this organization stores no payloads.",
    effect === "read"
      ? "Call again with fields, a higher max_response_chars or narrower arguments."
      : "Running this write again would repeat its effect: look at the service with a read.",
  ];
}
