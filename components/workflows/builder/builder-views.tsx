"use client";

import { useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";
import { parseJson } from "@/server/platform/json";
import { Builder } from "./builder";
import type { Definition } from "./draft";

export function EditWorkflowView({ id }: { id: string }) {
  const query = useQuery(useTRPC().get_workflow.queryOptions({ workflow_id: id }));
  return <QueryView query={query}>{(saved) => <Builder saved={saved} />}</QueryView>;
}

interface NewWorkflowProps {
  /** As text, since a server component's props can't carry exact numbers. */
  startJson?: string;
  notes?: Outputs["draft_workflow"]["notes"];
  failure?: string;
}

export function NewWorkflowView({ startJson, notes = [], failure }: NewWorkflowProps) {
  const t = useT();
  const start = startJson ? (parseJson(startJson, Infinity) as unknown as Definition) : undefined;
  return (
    <Builder start={start}>
      {failure && (
        <Notice tone="warning" title={t("No draft could be made, so this one is empty")}>
          {failure}
        </Notice>
      )}
      {notes.length > 0 && (
        <Notice tone="info" title={t("Drafted from the log. Check it before you save")}>
          <ul>
            {notes.map(({ step, message }, index) => (
              <li key={index}>{t.rich("Step {step}: {note}", { step, note: <Prose text={message} /> })}</li>
            ))}
          </ul>
        </Notice>
      )}
    </Builder>
  );
}
