"use client";

import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { useTRPC } from "@/components/api/trpc";
import { TextDiff } from "@/components/diff/text-diff";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { draftsOf, type Draft } from "../drafts";
import { revisionListInput } from "../skill-params";
import type { SkillFile } from "../skill-types";
import { useWorkspace } from "../workspace";
import { mergeTexts } from "./merge";

interface ConflictProps {
  path: string;
  draft: Draft;
  /** Absent if the file is gone. */
  current?: SkillFile;
  onOverwrite: (sha256: string) => void;
}

/** Someone changed a file under its draft. The draft stays until its author has chosen. */
export function Conflict({ path, draft, current, onOverwrite }: ConflictProps) {
  const t = useT();
  const { skillId } = useWorkspace();
  const drafts = draftsOf(skillId);
  const revisions = useQuery(useTRPC().list_skill_revisions.queryOptions(revisionListInput(skillId, 1))).data
    ?.revisions;
  const author = revisions?.find((revision) => revision.path === path || revision.path === null)?.author.name;
  const theirs = current && !current.has_more ? current.content : null;
  const merged = useMemo(
    () => (theirs === null ? undefined : mergeTexts(draft.base.text, draft.text, theirs)),
    [draft, theirs],
  );

  const choices = (
    <div className="flex flex-wrap gap-2">
      {current && theirs !== null && merged !== undefined && (
        <Button
          variant="primary"
          onClick={() => drafts.set(path, { text: merged, base: { text: theirs, sha256: current.sha256 } })}
        >
          {t("Merge into my draft")}
        </Button>
      )}
      <Button onClick={() => onOverwrite(current?.sha256 ?? "none")}>
        {current ? t("Overwrite with mine") : t("Save as a new file")}
      </Button>
      <Button variant="caution" onClick={() => drafts.discard(path)}>
        {t("Discard mine")}
      </Button>
    </div>
  );
  return (
    <div className="flex max-h-1/2 shrink-0 flex-col gap-2 overflow-y-auto border-b p-3 *:shrink-0">
      <Notice
        tone="warning"
        title={
          current
            ? author === undefined
              ? t("Someone changed this file while you were editing it")
              : t("{author} changed this file while you were editing it", { author })
            : t("This file was moved or deleted while you were editing it")
        }
        action={choices}
      >
        {current && merged === undefined
          ? t(
              "Your draft is below, and isn't saved. It can't be merged with their change, which stays in the history if you overwrite it.",
            )
          : t("Your draft is below, and isn't saved.")}
      </Notice>
      {theirs !== null && <TextDiff label={t("Their change")} before={draft.base.text} after={theirs} />}
    </div>
  );
}
