"use client";

import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { RotateCcw } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { failureMessageOf, failureOf } from "@/components/api/failure";
import { pageSize } from "@/components/api/paging";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Pager } from "@/components/ui/pager";
import { RelativeTime } from "@/components/ui/time";
import { revisionInput } from "../skill-params";
import { useWorkspace } from "../workspace";
import { ChangedFile } from "./changed-file";
import { describeAuthor, describeRevision } from "./revision-words";

const maxChangesUnfolded = 5;

export function RevisionPane({ version }: { version: number }) {
  const t = useT();
  const { skill, skillId } = useWorkspace();
  const [page, setPage] = useState(1);
  const [isRestoring, setRestoring] = useState(false);
  const input = revisionInput(skillId, version, page);
  const query = useQuery(useTRPC().get_skill_revision.queryOptions(input, { placeholderData: keepPreviousData }));
  return (
    <section aria-label={t("Version {version}", { version })} className="flex min-h-0 flex-1 flex-col">
      <div className="flex h-10 shrink-0 items-center gap-2 border-b pr-2 pl-4">
        <h2 className="font-medium">{t("Version {version}", { version })}</h2>
        {version === skill.version && <Badge tone="success">{t("Current")}</Badge>}
        {version < skill.version && (
          <Button icon={RotateCcw} className="ml-auto h-7!" onClick={() => setRestoring(true)}>
            {t("Restore this version")}
          </Button>
        )}
      </div>
      <div
        tabIndex={0}
        className="flex min-h-0 flex-1 flex-col gap-3 overflow-y-auto p-4 *:shrink-0 focus-visible:-outline-offset-2"
      >
        <QueryView query={query}>
          {(revision) => (
            <>
              <div>
                <p className="text-base font-semibold wrap-anywhere">{describeRevision(t, revision)}</p>
                <p className="text-muted">
                  {t.rich("{author}, {time}", {
                    author: describeAuthor(t, revision),
                    time: <RelativeTime at={revision.created_at} />,
                  })}
                </p>
              </div>
              {revision.changes.map((change) => (
                <ChangedFile
                  key={`${change.kind} ${change.path}`}
                  version={version}
                  change={change}
                  initiallyOpen={revision.total <= maxChangesUnfolded}
                />
              ))}
              <Pager page={page} pageSize={pageSize} total={revision.total} onChange={setPage} />
            </>
          )}
        </QueryView>
      </div>
      {isRestoring && <RestoreDialog version={version} onClose={() => setRestoring(false)} />}
    </section>
  );
}

function RestoreDialog({ version, onClose }: { version: number; onClose: () => void }) {
  const t = useT();
  const { skill, skillId, setParams, scope, followRestore } = useWorkspace();
  const queryClient = useQueryClient();
  const restore = useMutation(
    useTRPC().restore_skill_revision.mutationOptions({
      scope,
      meta: { beforeRefresh: followRestore },
      onSuccess() {
        toast(t("Restored version {version}.", { version }));
        onClose();
        void setParams({ revision: null, page: null });
      },
      onError: () => queryClient.invalidateQueries(),
    }),
  );
  const isStale = restore.error && failureOf(restore.error).code === "CONFLICT";
  return (
    <ConfirmDialog
      title={t("Restore version {version}?", { version })}
      consequence={t(
        "Every file goes back to how it was then, which undoes {count, plural, one {# later revision} other {# later revisions}}. They stay in the history.",
        { count: skill.version - version },
      )}
      confirmLabel={t("Restore")}
      destructive={false}
      pending={restore.isPending}
      error={
        isStale
          ? t("Someone has just changed the skill. Restoring now undoes that too.")
          : failureMessageOf(restore.error)
      }
      onConfirm={() => restore.mutate({ skill_id: skillId, version, expected_version: skill.version })}
      onClose={onClose}
    />
  );
}
