import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { ScriptError } from "@/scripts/lib/script-error";

const toolLine = z.object({
  service: z.string().min(1),
  name: z.string().min(1),
  description: z.string().nullish(),
  inputSchema: z.record(z.string(), z.unknown()).nullish(),
});
const queryLine = z.object({ query: z.string().min(1), relevant: z.array(z.string()).min(1) });

export type LabelledTool = z.infer<typeof toolLine>;
type LabelledQuery = z.infer<typeof queryLine>;

export interface LabelledSet {
  name: string;
  tools: LabelledTool[];
  queries: LabelledQuery[];
}

export const halves = ["held-out", "tuning", "both"] as const;
export type Half = (typeof halves)[number];

/** As `relevant` names it. */
export const labelOf = ({ service, name }: LabelledTool) => `${service}/${name}`;

const halfOf = ({ query }: LabelledQuery) => (hash("sha256", query, "buffer").readUInt8() % 2 ? "held-out" : "tuning");

function readLines<Line>(path: string, shape: z.ZodType<Line>): Line[] {
  if (!existsSync(path)) throw new ScriptError(`${path} is missing.`);
  return readFileSync(path, "utf8")
    .split("\n")
    .flatMap((text, index) => {
      try {
        return text.trim() ? [shape.parse(JSON.parse(text))] : [];
      } catch (error) {
        const fault = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
        throw new ScriptError(`${path}, line ${index + 1}: ${fault}`);
      }
    });
}

/** Each subfolder that has a tools.jsonl is a set. */
export function readSets(folder: string, half: Half): LabelledSet[] {
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  const sets = names
    .filter((name) => existsSync(join(folder, name, "tools.jsonl")))
    .map((name) => {
      const tools = readLines(join(folder, name, "tools.jsonl"), toolLine);
      const queries = readLines(join(folder, name, "queries.jsonl"), queryLine);
      const labels = new Set(tools.map(labelOf));
      const stray = queries.flatMap(({ relevant }) => relevant).find((label) => !labels.has(label));
      if (stray) throw new ScriptError(`A query of ${name} names ${stray}, which its tools.jsonl lacks.`);
      return { name, tools, queries: queries.filter((query) => half === "both" || halfOf(query) === half) };
    });
  if (sets.length === 0)
    throw new ScriptError(`No subfolder of ${folder} has a tools.jsonl. See docs/search-ranking.md.`);
  return sets;
}
