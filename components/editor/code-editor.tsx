"use client";

import clsx from "clsx";
import dynamic from "next/dynamic";
import { createContext, use } from "react";
import type { CodeMirrorProps } from "./code-mirror";
import { isSaveKey } from "./save-key";

const placeholderCharacters = 6000;
const TextContext = createContext("");

/** The first screen of the text, for the server to paint while the editor's code is on its way. */
function Placeholder() {
  const text = use(TextContext).slice(0, placeholderCharacters).replaceAll("\r", "");
  return <div className="h-full overflow-clip py-3 pr-4 pl-14 leading-5 wrap-anywhere whitespace-pre-wrap">{text}</div>;
}

const CodeMirror = dynamic(async () => (await import("./code-mirror")).CodeMirror, {
  ssr: false,
  loading: Placeholder,
});

interface CodeEditorProps extends CodeMirrorProps {
  /** On Ctrl/Cmd+S. */
  onSave?: () => void;
  /** Must give it a height. */
  className?: string;
}

export function CodeEditor({ onSave, className = "h-full", ...props }: CodeEditorProps) {
  return (
    <div
      className={clsx("min-w-0 font-mono text-sm", className)}
      onKeyDown={(event) => {
        if (!onSave || !isSaveKey(event)) return;
        event.preventDefault();
        onSave();
      }}
    >
      <TextContext value={props.value}>
        <CodeMirror {...props} />
      </TextContext>
    </div>
  );
}
