import { diffArrays, diffWordsWithSpace } from "diff";

export interface DiffRow {
  kind: "same" | "removed" | "added";
  /** One or more whole lines, in pieces. A marked piece is one that the other side lacks. */
  pieces: { text: string; isMarked: boolean }[];
}

// Past this many edits a text is shown as replaced whole, which keeps the page quick.
const bounds = { maxEditLength: 1000 };

const wholeRow = (kind: DiffRow["kind"], text: string): DiffRow => ({ kind, pieces: [{ text, isMarked: false }] });

function replacedRows(before: string, after: string): DiffRow[] {
  const words = diffWordsWithSpace(before, after, bounds);
  if (!words) return [wholeRow("removed", before), wholeRow("added", after)];
  const piecesWithout = (side: "added" | "removed") =>
    words.filter((word) => !word[side]).map((word) => ({ text: word.value, isMarked: word.added || word.removed }));
  return [
    { kind: "removed", pieces: piecesWithout("added") },
    { kind: "added", pieces: piecesWithout("removed") },
  ];
}

/** By lines, and by words within lines that replace others. */
export function diffRows(before: string, after: string): DiffRow[] {
  const linesOf = (text: string) => (text ? text.split("\n") : []);
  const parts = diffArrays(linesOf(before), linesOf(after), bounds);
  if (!parts)
    return [before && wholeRow("removed", before), after && wholeRow("added", after)].filter((row) => row !== "");
  return parts.flatMap((part, index) => {
    const text = part.value.join("\n");
    const next = parts[index + 1];
    if (part.removed) return next?.added ? replacedRows(text, next.value.join("\n")) : [wholeRow("removed", text)];
    if (part.added) return parts[index - 1]?.removed ? [] : [wholeRow("added", text)];
    return [wholeRow("same", text)];
  });
}
