"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { failureMessageOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC, useTRPCClient } from "@/components/api/trpc";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { FieldGroup } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Prose } from "@/components/ui/prose";
import { visibilities, type Visibility } from "@/server/core/workflows/workflow";
import { StepNumber } from "./workflow-labels";
import type { Workflow } from "./workflow-params";

const audiencesOf = (
  t: Translate,
  organization: string,
): Record<Visibility, { label: string; hint: string; done: string }> => ({
  private: { label: t("Private"), hint: t("Only its author, not even admins."), done: t("It is private now.") },
  internal: {
    label: t("Everyone in {organization}", { organization }),
    hint: t("They can read and run it. Admins can edit it."),
    done: t("Shared with {organization}.", { organization }),
  },
  public: {
    label: t("Everyone on this instance"),
    hint: t("Other organizations can read its steps and defaults, and run it on their own tools."),
    done: t("It is public now."),
  },
});

const reaches = {
  everyone: { label: msg("Everyone"), tone: "success" },
  some: { label: msg("Some|can run"), tone: "warning" },
  nobody: { label: msg("Nobody|can run"), tone: "danger" },
} as const;

export function SharingTab({ workflow }: { workflow: Workflow }) {
  const t = useT();
  const { workflow_id } = workflow;
  const client = useTRPCClient();
  const check = useQuery(useTRPC().check_workflow_sharing.queryOptions({ workflow_id }));
  const [chosen, setChosen] = useState<Visibility>();
  const audiences = audiencesOf(t, workflow.org_name);
  const isChanged = chosen !== undefined && chosen !== workflow.visibility;
  const isUnusable = isChanged && chosen !== "private" && check.data?.can_share === false;
  const share = useMutation({
    mutationFn: (visibility: Visibility) =>
      visibility === "private"
        ? client.unshare_workflow.mutate({ workflow_id })
        : client.share_workflow.mutate({ workflow_id, visibility, force: isUnusable }),
    onSuccess({ visibility }) {
      toast(audiences[visibility].done);
      setChosen(undefined);
    },
  });
  const isAuthor = workflow.access === "author";
  const whyNot = isAuthor ? t("Choose another audience first.") : t("Only its author can change who may use it.");
  return (
    <div className="grid items-start gap-x-8 gap-y-4 *:min-w-0 lg:grid-cols-[20rem_1fr]">
      <div className="flex flex-col gap-3 lg:pt-1.5">
        <FieldGroup legend={t("Who may use it")}>
          {visibilities.map((visibility) => (
            <Choice
              key={visibility}
              card
              type="radio"
              name="visibility"
              label={audiences[visibility].label}
              hint={audiences[visibility].hint}
              disabled={!isAuthor}
              checked={visibility === (chosen ?? workflow.visibility)}
              onChange={() => setChosen(visibility)}
            />
          ))}
        </FieldGroup>
        {isUnusable && (
          <Notice tone="warning">{t("No other member can run all of it, until an admin grants access.")}</Notice>
        )}
        {share.error && <Notice tone="danger">{failureMessageOf(share.error)}</Notice>}
        <Button
          variant="primary"
          className="self-start"
          pending={share.isPending}
          disabledReason={isChanged ? undefined : whyNot}
          onClick={() => chosen && share.mutate(chosen)}
        >
          {isUnusable ? t("Share anyway") : t("Save sharing")}
        </Button>
      </div>
      <Section title={t("Who can run each step")}>
        <p className="text-muted">
          {t("Others run it with their own rights and connections, never with its author's.")}
        </p>
        <QueryView query={check}>
          {({ steps, warnings }) => (
            <>
              {warnings.map((warning) => (
                <Notice key={warning} tone="warning">
                  {warning}
                </Notice>
              ))}
              <ol aria-label={t("Who can run each step")} className="divide-y rounded-lg border">
                {steps.map(({ step, who_can_run, summary }, index) => (
                  <li key={index} className="flex gap-2.5 p-3">
                    {step !== null && <StepNumber number={step} />}
                    <p className="min-w-0 flex-1 wrap-anywhere">
                      <Prose text={summary} />
                    </p>
                    <Badge dot tone={reaches[who_can_run].tone}>
                      {t(reaches[who_can_run].label)}
                    </Badge>
                  </li>
                ))}
              </ol>
            </>
          )}
        </QueryView>
      </Section>
    </div>
  );
}
