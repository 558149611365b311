import { digest } from "@/server/platform/crypto/tokens";
import { stringifyJson } from "@/server/platform/json";
import { letCallsFinish, mapInTurns } from "@/server/platform/pacing";
import { storableText } from "@/server/platform/text";
import type { Declared, ToolDefinition } from "@/server/providers/provider";

/** A tool's `declared`. No call needs it, so a catalog leaves it in the database: see `withDeclarations`. */
export interface Declarations {
  /** A JSON array. Null if its upstream was never asked for any of the three. */
  tags: string | null;
  version: string | null;
  outputSchema: string | null;
}

export const declarationColumns = { tags: true, version: true, outputSchema: true } as const;

/** A definition as the rows of tools and of pending changes hold it. Declarations that are absent stay as they are. */
export interface StoredDefinition extends Partial<Declarations> {
  /** Identifies a tool from one import to the next: its source name, numbered if the upstream repeats that. */
  sourceKey: string;
  sourceName: string;
  description: string;
  effect: string;
  deprecated: boolean;
  inputSchema: string;
  binding: string;
}

export function definitionOf(row: StoredDefinition): StoredDefinition {
  const { sourceKey, sourceName, description, effect, deprecated, inputSchema, binding, tags, version, outputSchema } =
    row;
  return { sourceKey, sourceName, description, effect, deprecated, inputSchema, binding, tags, version, outputSchema };
}

export function toDeclarations({ tags, version, outputSchema }: Declared): Declarations {
  return {
    // Some servers keep them in a set, and list them in another order each time.
    tags: JSON.stringify([...new Set(tags.map(storableText))].sort()),
    version: version ? storableText(version) : null,
    outputSchema: outputSchema ? stringifyJson(outputSchema) : null,
  };
}

/** A digest, since PostgreSQL can't index a long text. */
export const sourceKeyOf = (sourceName: string, occurrence: number) => digest(`${occurrence} ${sourceName}`);

export function toStoredDefinitions(tools: readonly ToolDefinition[]): Promise<StoredDefinition[]> {
  const occurrences = new Map<string, number>();
  return mapInTurns(tools, (tool) => {
    const sourceName = storableText(tool.sourceName);
    const occurrence = (occurrences.get(sourceName) ?? 0) + 1;
    occurrences.set(sourceName, occurrence);
    return {
      sourceKey: sourceKeyOf(sourceName, occurrence),
      sourceName,
      description: storableText(tool.description),
      effect: tool.effect,
      deprecated: tool.deprecated ?? false,
      inputSchema: stringifyJson(tool.inputSchema),
      binding: stringifyJson(tool.binding),
      ...(tool.declared && toDeclarations(tool.declared)),
    };
  });
}

const maxChunkCharacters = 150_000;

/** Pieces small enough that writing one holds up no call. If there are several, other callers get a pause around each. */
export async function* inChunks<T>(
  items: readonly T[],
  definitionIn?: (item: T) => StoredDefinition,
  maxCount = definitionIn ? 20 : 400,
): AsyncGenerator<T[]> {
  let [chunk, characters]: [T[], number] = [[], 0];
  for (const [index, item] of items.entries()) {
    chunk.push(item);
    const definition = definitionIn?.(item);
    characters += (definition?.inputSchema.length ?? 0) + (definition?.outputSchema?.length ?? 0);
    if (chunk.length < maxCount && characters < maxChunkCharacters && index < items.length - 1) continue;
    const isOneOfSeveral = chunk.length < items.length;
    if (isOneOfSeveral && chunk.length > index) await letCallsFinish();
    const startedMs = performance.now();
    yield chunk;
    [chunk, characters] = [[], 0];
    if (isOneOfSeveral) await letCallsFinish(performance.now() - startedMs);
  }
}

export const pageSize = 40;

interface PageQuery {
  where: { serviceId: string; sourceKey: { gt?: string } };
  orderBy: { sourceKey: "asc" };
  take: number;
}

/** All of a service's tools or pending changes, with a pause for other callers between pages. */
export async function readInPages<Row extends { sourceKey: string }>(
  serviceId: string,
  read: (query: PageQuery) => Promise<Row[]>,
): Promise<Row[]> {
  const all: Row[] = [];
  for (;;) {
    const where = { serviceId, sourceKey: { gt: all.at(-1)?.sourceKey } };
    const startedMs = performance.now();
    const page = await read({ where, orderBy: { sourceKey: "asc" }, take: pageSize });
    all.push(...page);
    if (page.length < pageSize) return all;
    await letCallsFinish(performance.now() - startedMs);
  }
}
