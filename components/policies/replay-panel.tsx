"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { useState } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Inputs, Outputs } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Pager } from "@/components/ui/pager";
import { stringifyJson } from "@/server/platform/json";
import { ReplayExample } from "./replay-example";

type ReplayDraft = Pick<Inputs["replay_rule"], "policies" | "access_rule">;

interface ReplayPanelProps {
  /** The member, group or organization that the rule would belong to. */
  subjectId: string;
  /** `{ policies }`, or `{ access_rule: { type, name, enabled } }`. */
  draft: ReplayDraft;
  /** Replays at once, in place of offering a button. */
  immediate?: boolean;
  disabledReason?: string;
}

const examplesPerPage = 5;

/** What a draft rule would have done to past calls. A result never outlives the draft that it was for. */
export function ReplayPanel({ subjectId, draft, immediate = false, disabledReason }: ReplayPanelProps) {
  const t = useT();
  const mayReadLogs = useViewer().may("analytics:Logs");
  const [asked, setAsked] = useState<string>();
  const current = stringifyJson([subjectId, draft]);
  const whyNot = mayReadLogs ? disabledReason : t("A replay needs the right to read logs.");
  if (!whyNot && (immediate || asked === current)) return <Replay key={current} subjectId={subjectId} draft={draft} />;
  return (
    <Button icon={History} className="w-fit" disabledReason={whyNot} onClick={() => setAsked(current)}>
      {t("Replay the last 30 days")}
    </Button>
  );
}

function Replay({ subjectId, draft }: Pick<ReplayPanelProps, "subjectId" | "draft">) {
  const t = useT();
  const trpc = useTRPC();
  const [page, setPage] = useState(1);
  const input = { target_user_id: subjectId, ...draft, limit: examplesPerPage, offset: (page - 1) * examplesPerPage };
  const replay = useQuery(
    trpc.replay_rule.queryOptions(input, { placeholderData: keepPreviousData, refetchOnWindowFocus: false }),
  );
  return (
    <section aria-label={t("Replay")} className="flex flex-col gap-2">
      <QueryView query={replay}>
        {(result) => (
          <>
            <div className="rounded-lg border">
              <p role="status" className="p-3 font-medium">
                {summarize(t, result)}
              </p>
              <ul>
                {result.examples.map((example) => (
                  <ReplayExample key={example.log_id} example={example} />
                ))}
              </ul>
              <Pager page={page} pageSize={examplesPerPage} total={result.total} onChange={setPage} />
            </div>
            {caveatsOf(t, result).map((caveat) => (
              <Notice key={caveat} tone="warning">
                {caveat}
              </Notice>
            ))}
          </>
        )}
      </QueryView>
    </section>
  );
}

function summarize(t: Translate, { replayed, counts }: Outputs["replay_rule"]): string {
  if (replayed === 0) return t("There were no such calls in the last 30 days.");
  const effects = [
    counts.blocked > 0 && t("blocked {count, number}", { count: counts.blocked }),
    counts.changed > 0 && t("changed {count, number}", { count: counts.changed }),
    counts.allowed > 0 && t("let through {count, number}", { count: counts.allowed }),
  ].filter((effect) => effect !== false);
  if (effects.length === 0)
    return t("Of {count, plural, one {# call} other {# calls}} in the last 30 days, this would have affected none.", {
      count: replayed,
    });
  return t("Of {count, plural, one {# call} other {# calls}} in the last 30 days, this would have {effects}.", {
    count: replayed,
    effects: t.list(effects),
  });
}

function caveatsOf(
  t: Translate,
  { counts, scope, shows_values, stopped_early, total }: Outputs["replay_rule"],
): string[] {
  return [
    stopped_early,
    scope === "self" && t("Only your own calls were replayed. Other members' need the action `analytics:Users`."),
    counts.not_stored > 0 &&
      t("{count, plural, one {# call} other {# calls}} couldn't be judged: the arguments weren't stored.", {
        count: counts.not_stored,
      }),
    counts.masked > 0 &&
      t("{count, plural, one {# call} other {# calls}} couldn't be judged: the log masks a field that matters.", {
        count: counts.masked,
      }),
    !shows_values && total > 0 && t("Arguments show only to those with the action `analytics:ReadLogPayload`."),
  ].filter((caveat) => typeof caveat === "string");
}
