"use client";

import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { CaseSensitive, Regex } from "lucide-react";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { IconButton } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { useDebounced } from "@/components/ui/use-debounced";
import { PanelNote, PanelRow, RowsByFile } from "./panel-row";
import { searchInput } from "./skill-params";
import { useWorkspace } from "./workspace";

const toggles = [
  { name: "case", label: msg("Match case"), icon: CaseSensitive },
  { name: "regex", label: msg("Regular expression"), icon: Regex },
] as const;

export function SearchPanel({ autoFocus }: { autoFocus: boolean }) {
  const t = useT();
  const { skillId, params, setParams } = useWorkspace();
  const q = useDebounced(params.q);
  const input = q ? searchInput(skillId, { ...params, q }) : skipToken;
  const { data, error } = useQuery(useTRPC().grep_skill.queryOptions(input, { placeholderData: keepPreviousData }));
  const failure = failureMessageOf(error);
  return (
    <>
      <div className="flex items-center gap-1 p-2">
        <Input
          type="search"
          aria-label={t("Search in files")}
          placeholder={t("Search in files")}
          autoFocus={autoFocus}
          value={params.q}
          onChange={(event) => void setParams({ q: event.target.value })}
        />
        {toggles.map(({ name, label, icon }) => (
          <IconButton
            key={name}
            icon={icon}
            label={t(label)}
            aria-pressed={params[name]}
            onClick={() => void setParams({ [name]: !params[name] })}
            className="aria-pressed:bg-accent-soft aria-pressed:text-accent-text aria-pressed:ring"
          />
        ))}
      </div>
      <div className="min-h-0 flex-1 overflow-y-auto">
        {failure ? (
          <div className="px-2">
            <Notice tone="warning">{failure}</Notice>
          </div>
        ) : (
          q && data && <Matches {...data} />
        )}
        {!q && <PanelNote>{t("Searches the saved text of every file.")}</PanelNote>}
      </div>
    </>
  );
}

/** So that a match far into a line is in view. */
const leadingCharacters = 12;

function Matches({ matches, truncated }: Outputs["grep_skill"]) {
  const t = useT();
  const { params, openFile } = useWorkspace();
  const count = matches.length;
  return (
    <>
      <PanelNote>
        {truncated
          ? t("The first {count, plural, one {# line} other {# lines}}. Narrow the search for the rest.", { count })
          : t("Found in {count, plural, one {# line} other {# lines}}.", { count })}
      </PanelNote>
      <RowsByFile
        items={matches}
        row={({ path, line, text }) => (
          <PanelRow
            key={line}
            aria-current={path === params.file && line === params.line}
            onClick={() => openFile(path, { line })}
          >
            <span className="flex gap-2 font-mono text-xs leading-5">
              <span className="min-w-6 shrink-0 text-right text-muted">{line}</span>
              <span className="truncate">
                <Excerpt text={text} />
              </span>
            </span>
          </PanelRow>
        )}
      />
    </>
  );
}

/** Marks a plain search's words. A regular expression is never run here, where it could freeze the page. */
function Excerpt({ text }: { text: string }) {
  const { q } = useWorkspace().params;
  const start = text.toLowerCase().indexOf(q.toLowerCase());
  if (start < 0) return text;
  const before = text.slice(0, start).trimStart();
  return (
    <>
      {before.length > leadingCharacters ? `…${before.slice(-leadingCharacters)}` : before}
      <mark className="rounded-xs bg-warning-soft font-semibold text-warning">
        {text.slice(start, start + q.length)}
      </mark>
      {text.slice(start + q.length)}
    </>
  );
}
