import { z } from "zod";
import { isJsonObject, type Json } from "@/server/platform/json";
import { describeShape, eachItem, stepsOf, type ResultPath } from "@/server/platform/result-path";
import { pathField } from "@/server/platform/result-path-field";
import { orJsonText } from "../operations/fields";
import { openString } from "./carried-json";

export const fieldsField = orJsonText(z.array(pathField.min(1)).max(50));

export const projectionShape = z.object({
  fields: z.array(z.string()),
  missing: z.array(z.string()).describe("The paths that matched nothing."),
  matched_nothing: z.literal(true).optional(),
  empty: z.array(z.string()).optional().describe("The paths that met only empty lists."),
  note: z.string().optional(),
});
export type Projection = z.output<typeof projectionShape>;

/** The paths as a tree, so that one walk serves them all. */
interface Wanted {
  /** The fields that end here. */
  ends: string[];
  next: Map<string | typeof eachItem, Wanted>;
}

const newNode = (): Wanted => ({ ends: [], next: new Map() });

function addPath(root: Wanted, path: ResultPath, field: string): void {
  let node = root;
  for (const step of path) {
    const key = typeof step === "number" ? String(step) : step;
    const child = node.next.get(key) ?? newNode();
    node.next.set(key, child);
    node = child;
  }
  node.ends.push(field);
}

/** Keeps only these paths, each in its place. Under `[]` every item stays, if need be empty or `null`. */
export function project(result: Json, fields: string[]): { value: Json; projection: Projection } {
  const root = newNode();
  for (const field of fields) addPath(root, stepsOf(field), field);
  const unmatched = new Set(fields);
  const excused = new Set<string>();

  function excuse(node: Wanted): void {
    for (const field of node.ends) excused.add(field);
    node.next.forEach(excuse);
  }

  function pick(value: Json, nodes: Wanted[]): Json | undefined {
    const isWhole = nodes.some(({ ends }) => ends.length > 0);
    for (const { ends } of nodes) for (const field of ends) unmatched.delete(field);
    const part = nodes.some(({ next }) => next.size > 0) ? pickInside(openString(value), nodes) : undefined;
    return isWhole ? value : part;
  }

  function pickInside(value: Json, nodes: Wanted[]): Json | undefined {
    const following = (key: string | typeof eachItem) => nodes.flatMap(({ next }) => next.get(key) ?? []);
    if (Array.isArray(value)) {
      const forEach = following(eachItem);
      // A right path over an empty list is no miss.
      if (value.length === 0) forEach.forEach(excuse);
      const hasIndexes = nodes.some(({ next }) => next.size > (next.has(eachItem) ? 1 : 0));
      const items = value.map((item, index) =>
        pick(item, hasIndexes ? [...forEach, ...following(`${index}`)] : forEach),
      );
      return forEach.length > 0 ? items.map((item) => item ?? null) : items.filter((item) => item !== undefined);
    }
    if (!isJsonObject(value)) return undefined;
    const members: [string, Json][] = [];
    for (const key of Object.keys(value)) {
      if (!nodes.some(({ next }) => next.has(key))) continue;
      const member = pick(value[key] as Json, following(key));
      if (member !== undefined) members.push([key, member]);
    }
    return Object.fromEntries(members);
  }

  const picked = pick(result, [root]);
  const missing = [...unmatched].filter((field) => !excused.has(field));
  const empty = [...unmatched].filter((field) => excused.has(field));
  const note = missing.length > 0 ? `Paths start inside result, which is ${describeShape(result)}.` : undefined;
  const matched_nothing = fields.every((field) => missing.includes(field)) || undefined;
  const projection = { fields, missing, matched_nothing, empty: empty.length > 0 ? empty : undefined, note };
  // Text has no parts to choose from, so it comes as it is.
  return { value: picked ?? result, projection };
}
