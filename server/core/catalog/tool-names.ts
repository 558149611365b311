import { hash } from "node:crypto";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { limits } from "@/server/platform/limits";
import { mapInTurns } from "@/server/platform/pacing";

const maxLength = limits.toolNameCharacters;

/** Splits at camel case and at anything that is no letter or digit: "getHTTPStatus" is get, http, status. */
export function wordsOf(text: string): string[] {
  const spaced = text.replace(/(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, " ");
  const unaccented = spaced
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC");
  return unaccented.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
}

/**
 * Names the tools of one service `<service>_<action>`, avoiding `taken`. A name that is too long or not free ends in a
 * digest of the source name and not in a counter, so it doesn't depend on the order of the upstream's list.
 */
export async function nameTools(service: string, sourceNames: string[], taken: Iterable<string>): Promise<string[]> {
  const used = new Set(taken);
  const names: string[] = [];
  const candidates = await mapInTurns(sourceNames, (sourceName, index) => {
    const action = wordsOf(sourceName)
      .join(" ")
      .match(/[a-z0-9]+/g)
      ?.join("_");
    // A source name that needs no change has the first claim on itself.
    return { sourceName, index, action, rank: `${sourceName === action ? 0 : 1}${sourceName}` };
  });
  candidates.sort((a, b) => (a.rank < b.rank ? -1 : a.rank > b.rank ? 1 : 0));

  for (const { sourceName, index, action } of candidates) {
    const plain = `${service}_${action ?? "tool"}`;
    let name = action && plain.length <= maxLength ? plain : undefined;
    // A source name that repeats is told apart by its position.
    for (let attempt = 0; !name || used.has(name); attempt++) {
      const suffix = hash("sha256", attempt ? `${sourceName} ${index} ${attempt}` : sourceName).slice(0, 6);
      name = `${plain.slice(0, maxLength - suffix.length - 1).replace(/_$/, "")}_${suffix}`;
    }
    used.add((names[index] = name));
  }
  return names;
}

/** Names for new tools that take over none that the organization has. */
export async function freeToolNames(
  rows: ScopedTransaction,
  service: string,
  tools: readonly { sourceName: string }[],
): Promise<string[]> {
  const rivals = await rows.tool.findMany({ where: { name: { startsWith: service } }, select: { name: true } });
  const [sourceNames, taken] = [tools.map(({ sourceName }) => sourceName), rivals.map(({ name }) => name)];
  return nameTools(service, sourceNames, taken);
}
