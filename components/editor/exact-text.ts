import { invertedEffects } from "@codemirror/commands";
import { EditorState, StateEffect, StateField, type Extension, type Transaction } from "@codemirror/state";

/** What CodeMirror drops from a text, and a save must put back. */
interface Encoding {
  byteOrderMark: string;
  /** For new lines. */
  usualEnd: string;
  /** Each line's own, in a text that mixes them. */
  ends?: readonly string[];
}

function encodingOf(text: string): Encoding {
  const ends = text.match(/\r\n?|\n/g) ?? [];
  const counts = new Map<string, number>();
  for (const end of ends) counts.set(end, (counts.get(end) ?? 0) + 1);
  const [usualEnd = "\n"] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  return {
    byteOrderMark: text.startsWith("\ufeff") ? "\ufeff" : "",
    usualEnd,
    ends: counts.size > 1 ? ends : undefined,
  };
}

function followEdits(encoding: Encoding, { changes, startState, newDoc }: Transaction): Encoding {
  let { ends } = encoding;
  changes.iterChanges((from, to, newFrom, _newTo, inserted) => {
    const removed = startState.doc.lineAt(to).number - startState.doc.lineAt(from).number;
    const added = inserted.lines - 1;
    // Lines that are only rewritten keep their ends.
    if (!ends || removed === added) return;
    const at = newDoc.lineAt(newFrom).number - 1;
    ends = ends.slice(0, at).concat(Array<string>(added).fill(encoding.usualEnd), ends.slice(at + removed));
  });
  return ends === encoding.ends ? encoding : { ...encoding, ends };
}

const restoreEncoding = StateEffect.define<Encoding>();

const encodingField = StateField.define<Encoding>({
  create: () => encodingOf(""),
  update: (encoding, transaction) =>
    transaction.effects.findLast((effect) => effect.is(restoreEncoding))?.value ?? followEdits(encoding, transaction),
});

const undoEncoding = invertedEffects.of(({ startState, state }) => {
  const before = startState.field(encodingField);
  return before === state.field(encodingField) ? [] : [restoreEncoding.of(before)];
});

/** A state from which `exactTextOf` gives `text` back, with its byte-order mark and each line's end. */
export function createExactState(text: string, extensions: Extension): EditorState {
  const encoding = encodingOf(text);
  return EditorState.create({
    doc: text.slice(encoding.byteOrderMark.length),
    extensions: [encodingField.init(() => encoding), undoEncoding, extensions],
  });
}

export function exactTextOf(state: EditorState): string {
  const { byteOrderMark, usualEnd, ends } = state.field(encodingField);
  if (!ends) return byteOrderMark + state.doc.sliceString(0, undefined, usualEnd);
  return byteOrderMark + Array.from(state.doc.iterLines(), (line, index) => line + (ends[index] ?? "")).join("");
}
