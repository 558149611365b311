import { diffArrays } from "diff";

interface Edit {
  /** The lines of the base that it replaces. */
  from: number;
  to: number;
  lines: string[];
}

const linesOf = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function editsOf(base: string[], text: string): Edit[] | undefined {
  const parts = diffArrays(base, linesOf(text), { maxEditLength: 1000 });
  if (!parts) return undefined;
  const edits: Edit[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const from = at;
    if (!added) at += value.length;
    if (!added && !removed) continue;
    const last = edits.at(-1);
    const lines = added ? value : [];
    if (last?.to === from) Object.assign(last, { to: at, lines: last.lines.concat(lines) });
    else edits.push({ from, to: at, lines });
  }
  return edits;
}

/** Both sides' edits to `base`, unless they change the same or neighboring lines. */
export function mergeTexts(baseText: string, mine: string, theirs: string): string | undefined {
  const base = linesOf(baseText);
  const [myEdits, theirEdits] = [editsOf(base, mine), editsOf(base, theirs)];
  if (!myEdits || !theirEdits) return undefined;
  let [merged, at] = ["", -1];
  for (const { from, to, lines } of [...myEdits, ...theirEdits].sort((a, b) => a.from - b.from)) {
    if (from <= at) return undefined;
    merged += base.slice(Math.max(at, 0), from).concat(lines).join("");
    at = to;
  }
  return merged + base.slice(Math.max(at, 0)).join("");
}
