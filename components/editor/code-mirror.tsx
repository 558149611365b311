"use client";

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder as showPlaceholder,
} from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { flushSync } from "react-dom";
import { useT } from "@/components/i18n/use-t";
import { createExactState, exactTextOf } from "./exact-text";
import { languageOf } from "./languages";
import { phrasesOf } from "./phrases";
import { theme } from "./theme";

export interface CodeMirrorProps {
  label: string;
  /** Picks the language. */
  fileName: string;
  /** The exact text: its byte-order mark and line ends come back as they are. */
  value: string;
  onChange?: (value: string) => void;
  readOnly?: boolean;
  placeholder?: string;
  /** Each new object takes the focus, and puts the cursor on its line if it has one. */
  jump?: { line?: number };
  /** An editor with the same key takes up the cursor, the scroll position and the undo history. */
  memoryKey?: string;
}

const [settings, language] = [new Compartment(), new Compartment()];

/** Until another key is typed. CodeMirror's own two seconds are too short for some hands. */
function letTabLeave(view: EditorView): boolean {
  view.setTabFocusMode(Number.POSITIVE_INFINITY);
  return true;
}

const basics = [
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  // Unicode's tag characters spell out text that a model reads and a person doesn't see.
  highlightSpecialChars({ addSpecialChars: /[\u{e0000}-\u{e007f}]/u }),
  highlightSelectionMatches(),
  drawSelection(),
  history(),
  indentOnInput(),
  bracketMatching(),
  search({ top: true }),
  EditorState.allowMultipleSelections.of(true),
  EditorView.lineWrapping,
  // A dropped file is for the page to take, not to be typed in.
  EditorView.domEventHandlers({ drop: ({ dataTransfer }) => dataTransfer?.types.includes("Files") }),
  keymap.of([...defaultKeymap, ...searchKeymap, ...historyKeymap, indentWithTab, { key: "Escape", run: letTabLeave }]),
  theme,
];

const rememberedEditors = 50;
const memory = new Map<string, { state: EditorState; scrollTo: ReturnType<EditorView["scrollSnapshot"]> }>();

function remember(key: string, view: EditorView): void {
  memory.delete(key);
  memory.set(key, { state: view.state, scrollTo: view.scrollSnapshot() });
  const [oldest = key] = memory.keys();
  if (memory.size > rememberedEditors) memory.delete(oldest);
}

/** The first indented line sets the width of a level. */
const indentOf = (text: string) => /^(\t| {4}| {2})\S/m.exec(text)?.[1] ?? "  ";

export function CodeMirror(props: CodeMirrorProps) {
  const t = useT();
  const { label, fileName, value, onChange, readOnly = false, placeholder, jump, memoryKey } = props;
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(undefined);
  // At once, so that a save right after a keystroke has that keystroke.
  const report = useEffectEvent((state: EditorState) => flushSync(() => onChange?.(exactTextOf(state))));

  useLayoutEffect(() => {
    const view = new EditorView({
      parent: parent.current ?? undefined,
      ...((memoryKey && memory.get(memoryKey)) || {
        state: createExactState("", [basics, settings.of([]), language.of([])]),
      }),
      dispatchTransactions(transactions) {
        view.update(transactions);
        if (transactions.some(({ docChanged }) => docChanged)) report(view.state);
      },
    });
    editor.current = view;
    return () => {
      if (memoryKey) remember(memoryKey, view);
      view.destroy();
    };
  }, [memoryKey]);

  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || exactTextOf(view.state) === value) return;
    const kept = [settings, language].map((part) => part.of(part.get(view.state) ?? []));
    view.setState(createExactState(value, [basics, kept, indentUnit.of(indentOf(value))]));
  }, [memoryKey, value]);

  useLayoutEffect(() => {
    const attributes = {
      "aria-label": label,
      "aria-description": t("To leave, press Escape and then Tab."),
      tabindex: "0",
    };
    editor.current?.dispatch({
      effects: settings.reconfigure([
        EditorState.readOnly.of(readOnly),
        EditorState.phrases.of(phrasesOf(t)),
        EditorView.contentAttributes.of(attributes),
        placeholder ? showPlaceholder(placeholder) : [],
      ]),
    });
  }, [memoryKey, label, readOnly, placeholder, t]);

  useEffect(() => {
    let isCurrent = true;
    // A language that fails to load leaves plain text, which can still be edited.
    void Promise.resolve(languageOf(fileName)?.load())
      .catch(() => undefined)
      .then((support) => isCurrent && editor.current?.dispatch({ effects: language.reconfigure(support ?? []) }));
    return () => void (isCurrent = false);
  }, [memoryKey, fileName]);

  useEffect(() => {
    const view = editor.current;
    if (!view || !jump) return;
    view.focus();
    if (jump.line === undefined) return;
    const { from } = view.state.doc.line(Math.max(1, Math.min(jump.line, view.state.doc.lines)));
    view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  }, [jump]);

  return <div ref={parent} className="h-full" />;
}
