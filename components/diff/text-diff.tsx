"use client";

import clsx from "clsx";
import { useMemo, useState, type ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { VisibleText } from "@/components/ui/visible-text";
import { diffRows, type DiffRow } from "./diff-rows";

const contextLines = 3;

const looks = {
  same: { sign: "", row: "", Mark: "span", mark: "" },
  removed: { sign: "−", row: "bg-danger-soft", Mark: "del", mark: "rounded-xs bg-danger/25 no-underline" },
  added: { sign: "+", row: "bg-success-soft", Mark: "ins", mark: "rounded-xs bg-success/25 no-underline" },
} as const;

/** Rows are cut at line feeds, which leaves half of a Windows line end. That is shown only where it changed. */
const withoutLineEnd = (text: string) => text.replace(/\r$/, "");

/** It never scrolls by itself, so that blank lines can't push a sentence out of sight. */
export function TextDiff({ label, before, after }: { label: string; before: string; after: string }) {
  const rows = useMemo(() => diffRows(before, after), [before, after]);
  return (
    <div role="group" aria-label={label} className="overflow-clip rounded-lg border font-mono text-xs leading-5">
      {rows.map(({ kind, pieces }, index) => {
        if (kind === "same") return <UnchangedLines key={index} text={pieces.map(({ text }) => text).join("")} />;
        const { Mark, mark } = looks[kind];
        return (
          <Lines key={index} kind={kind}>
            {pieces.map(({ text, isMarked }, at) =>
              isMarked ? (
                <Mark key={at} className={mark}>
                  <VisibleText text={text} />
                </Mark>
              ) : (
                <VisibleText key={at} text={at === pieces.length - 1 ? withoutLineEnd(text) : text} />
              ),
            )}
          </Lines>
        );
      })}
    </div>
  );
}

function Lines({ kind, children }: { kind: DiffRow["kind"]; children: ReactNode }) {
  const t = useT();
  return (
    <div className={clsx("relative flex min-h-5 pr-3", looks[kind].row)}>
      <span aria-hidden className="w-6 shrink-0 text-center text-muted select-none">
        {looks[kind].sign}
      </span>
      {kind !== "same" && <span className="sr-only">{kind === "added" ? t("added") : t("removed")}: </span>}
      <div className="min-w-0 flex-1 wrap-anywhere whitespace-pre-wrap">{children}</div>
    </div>
  );
}

function UnchangedLines({ text }: { text: string }) {
  const t = useT();
  const [isUnfolded, setUnfolded] = useState(false);
  const lines = text.split("\n");
  const foldedCount = lines.length - 2 * contextLines;
  const show = (some: string[]) => (
    <Lines kind="same">
      <VisibleText text={withoutLineEnd(some.join("\n"))} />
    </Lines>
  );
  if (isUnfolded || foldedCount < 2) return show(lines);
  return (
    <>
      {show(lines.slice(0, contextLines))}
      <button
        type="button"
        onClick={() => setUnfolded(true)}
        className="h-6 w-full bg-subtle pl-6 text-left font-sans text-muted hover:text-text focus-visible:-outline-offset-2"
      >
        {t("Show {count, plural, one {# unchanged line} other {# unchanged lines}}", { count: foldedCount })}
      </button>
      {show(lines.slice(-contextLines))}
    </>
  );
}
