import { canonicalJson } from "@/server/platform/canonical-json";
import { parseJson } from "@/server/platform/json";
import { mapInTurns } from "@/server/platform/pacing";
import { definitionOf, type StoredDefinition } from "../catalog/stored-definition";

export interface KnownTool {
  id: string;
  stored: StoredDefinition;
  isMissing: boolean;
}

export const changeKinds = ["added", "changed", "removed"] as const;
export type ChangeKind = (typeof changeKinds)[number];

export interface Difference {
  kind: ChangeKind;
  toolId?: string;
  /** What the upstream says now; for a removal, what it last said. */
  stored: StoredDefinition;
}

/** What a refresh found. Only `differences` wait for an admin: the rest is safe to apply at once. */
export interface Comparison {
  differences: Difference[];
  vanishedIds: string[];
  /** Back, just as they were approved. */
  returnedIds: string[];
  /** Approved as reads, and writes by their upstream's own word now. */
  nowWritingIds: string[];
}

export const definitionParts = ["description", "effect", "deprecated", "inputSchema", "binding"] as const;

/** Some servers write an object's keys in another order each time. */
const isSameJson = (a: string, b: string) =>
  a === b || canonicalJson(parseJson(a, Infinity)) === canonicalJson(parseJson(b, Infinity));

export function changedParts(before: StoredDefinition, after: StoredDefinition) {
  return definitionParts.filter((part) =>
    part === "inputSchema" || part === "binding"
      ? !isSameJson(before[part], after[part])
      : before[part] !== after[part],
  );
}

export async function compareTools(
  known: readonly KnownTool[],
  listed: readonly StoredDefinition[],
): Promise<Comparison> {
  const found: Comparison = { differences: [], vanishedIds: [], returnedIds: [], nowWritingIds: [] };
  const unmatched = new Map(known.map((tool) => [tool.stored.sourceKey, tool]));
  await mapInTurns(listed, (stored) => {
    const tool = unmatched.get(stored.sourceKey);
    unmatched.delete(stored.sourceKey);
    if (!tool) {
      found.differences.push({ kind: "added", stored });
      return;
    }
    const isNowWriting = tool.stored.effect === "read" && stored.effect === "write";
    if (isNowWriting) found.nowWritingIds.push(tool.id);
    const approved = isNowWriting ? { ...definitionOf(tool.stored), effect: stored.effect } : tool.stored;
    if (changedParts(approved, stored).length > 0) found.differences.push({ kind: "changed", toolId: tool.id, stored });
    else if (tool.isMissing) found.returnedIds.push(tool.id);
  });
  for (const { id, stored, isMissing } of unmatched.values()) {
    found.differences.push({ kind: "removed", toolId: id, stored });
    if (!isMissing) found.vanishedIds.push(id);
  }
  return found;
}
