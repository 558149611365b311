"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { toast } from "sonner";
import { PastLastPage } from "@/components/api/past-last-page";
import { QueryView } from "@/components/api/query-view";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Inputs, Service, ToolChange } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { changeListInput, changesPerPage, serviceParams } from "@/components/services/service-params";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Toolbar } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { Segmented } from "@/components/ui/segmented";
import { ChangeCard } from "./change-card";
import { decisionWords, ReviewAllDialog, type Decision } from "./review-all-dialog";

const lists = (t: Translate) =>
  [
    { value: "pending", label: t("Waiting|change") },
    { value: "dismissed", label: t("Dismissed|change") },
  ] as const;

export function ChangeReview({ service }: { service: Service }) {
  const t = useT();
  const trpc = useTRPC();
  const mayReview = useViewer().may("services:Manage");
  const [{ dismissed, page }, setParams] = useQueryStates(serviceParams);
  // What an admin has read must not be swapped for something else while they look away.
  const list = useQuery(
    trpc.list_tool_changes.queryOptions(changeListInput(service.name, dismissed, page), {
      refetchOnWindowFocus: false,
    }),
  );
  const [renames, setRenames] = useState<{ change_id: string; tool_name: string }[]>([]);
  const [decisionForAll, setDecisionForAll] = useState<Decision>();
  const forgetRenames = (ids?: string[]) =>
    setRenames((all) => all.filter((one) => ids && !ids.includes(one.change_id)));
  const review = useMutation(
    trpc.review_tool_changes.mutationOptions({
      onSuccess({ reviewed_count }, { decision }) {
        toast(t(decisionWords[decision].done, { count: reviewed_count }));
        if (reviewed_count >= (list.data?.changes.length ?? 0)) void setParams({ page: null });
      },
      onError(error) {
        toastFailure(error);
        return list.refetch();
      },
      onSettled(_outcome, _error, { change_ids }) {
        forgetRenames(change_ids);
        setDecisionForAll(undefined);
      },
    }),
  );

  function decide(decision: Decision, which: Pick<Inputs["review_tool_changes"], "change_ids" | "version">) {
    const meant = renames.filter(({ change_id }) => which.change_ids?.includes(change_id) ?? true);
    review.mutate({ service: service.name, decision, ...which, renames: decision === "accept" ? meant : [] });
  }

  function decisionButton(decision: Decision, { change_id }: ToolChange) {
    const saving = review.isPending ? review.variables : undefined;
    return (
      <Button
        variant={decision === "accept" ? "secondary" : "ghost"}
        pending={saving?.decision === decision && saving.change_ids?.[0] === change_id}
        onClick={() => saving ?? decide(decision, { change_ids: [change_id] })}
      >
        {t(decisionWords[decision].one)}
      </Button>
    );
  }

  function renameOf({ change_id }: ToolChange, missing: string[]) {
    const others = renames.filter((one) => one.change_id !== change_id);
    return {
      choices: mayReview ? missing.filter((name) => !others.some(({ tool_name }) => tool_name === name)) : [],
      chosen: renames.find((one) => one.change_id === change_id)?.tool_name,
      onChange: (tool_name: string) => setRenames(tool_name ? [...others, { change_id, tool_name }] : others),
    };
  }

  return (
    <>
      <Toolbar>
        <Segmented
          label={t("Changes to show")}
          value={dismissed ? "dismissed" : "pending"}
          options={lists(t)}
          onChange={(next) => {
            forgetRenames();
            void setParams({ dismissed: next === "dismissed", page: null });
          }}
        />
        {mayReview && list.data && list.data.total > 1 && (
          <div className="ml-auto flex gap-2">
            {!dismissed && <Button onClick={() => setDecisionForAll("dismiss")}>{t(decisionWords.dismiss.all)}</Button>}
            <Button variant={dismissed ? "secondary" : "primary"} onClick={() => setDecisionForAll("accept")}>
              {t(decisionWords.accept.all)}
            </Button>
          </div>
        )}
      </Toolbar>
      <QueryView query={list}>
        {(loaded) => (
          <>
            {loaded.total === 0 && <NoChanges dismissed={dismissed} />}
            {loaded.total > 0 && loaded.changes.length === 0 && <PastLastPage />}
            {loaded.changes.map((change) => (
              <ChangeCard
                key={change.change_id}
                change={change}
                rename={renameOf(change, loaded.missing_tools)}
                actions={
                  mayReview && (
                    <div className="flex gap-1">
                      {!dismissed && decisionButton("dismiss", change)}
                      {decisionButton("accept", change)}
                    </div>
                  )
                }
              />
            ))}
            <Pager
              page={page}
              pageSize={changesPerPage}
              total={loaded.total}
              onChange={(next) => void setParams({ page: next })}
            />
            {decisionForAll && (
              <ReviewAllDialog
                decision={decisionForAll}
                list={loaded}
                renamedTools={renames.map(({ tool_name }) => tool_name)}
                pending={review.isPending}
                onConfirm={() => decide(decisionForAll, { version: loaded.version })}
                onClose={() => setDecisionForAll(undefined)}
              />
            )}
          </>
        )}
      </QueryView>
    </>
  );
}

function NoChanges({ dismissed }: { dismissed: boolean }) {
  const t = useT();
  return (
    <div className="rounded-lg border">
      <EmptyState icon={CircleCheck} title={dismissed ? t("No dismissed changes") : t("Nothing to review")}>
        {dismissed
          ? t("A change that you dismiss is kept here, and can still be accepted.")
          : t("When the upstream adds, changes or removes a tool, it shows here. Agents see only what was approved.")}
      </EmptyState>
    </div>
  );
}
