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
  /** Its upstream changed nothing: the tool was approved before anyone asked for its tags and output schema. */
  isLateDeclaration?: boolean;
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

/** Not `version`, since each release of an upstream would change all of its tools. It comes along with a change. */
const declaredParts = ["tags", "output_schema"] as const;
const callParts = ["description", "effect", "deprecated", "inputSchema", "binding"] as const;
export const definitionParts = [...callParts, ...declaredParts] as const;
type Part = (typeof definitionParts)[number];

/** Some servers write an object's keys in another order each time. */
const isSameJson = (a: string, b: string) =>
  a === b || canonicalJson(parseJson(a, Infinity)) === canonicalJson(parseJson(b, Infinity));

function isChanged(part: Part, before: StoredDefinition, after: StoredDefinition): boolean {
  switch (part) {
    case "inputSchema":
    case "binding":
      return !isSameJson(before[part], after[part]);
    case "tags":
      return (before.tags ?? "[]") !== after.tags;
    case "output_schema":
      return !isSameJson(before.outputSchema ?? "null", after.outputSchema ?? "null");
    default:
      return before[part] !== after[part];
  }
}

/** If `after` has declarations, `before` must have been read with its own. */
export function changedParts(before: StoredDefinition, after: StoredDefinition): Part[] {
  return (after.tags ? definitionParts : callParts).filter((part) => isChanged(part, before, after));
}

/** Whether `after` differs at most by declarations, which `before` was stored without. */
export const onlyDeclaresLate = (before: StoredDefinition, after: StoredDefinition) =>
  !before.tags && !callParts.some((part) => isChanged(part, before, after));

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
    const isDifferent = changedParts(approved, stored).length > 0;
    const isLateDeclaration = isDifferent && onlyDeclaresLate(approved, stored);
    if (isDifferent) found.differences.push({ kind: "changed", toolId: tool.id, stored, isLateDeclaration });
    if (tool.isMissing && (!isDifferent || isLateDeclaration)) found.returnedIds.push(tool.id);
  });
  for (const { id, stored, isMissing } of unmatched.values()) {
    found.differences.push({ kind: "removed", toolId: id, stored });
    if (!isMissing) found.vanishedIds.push(id);
  }
  return found;
}
