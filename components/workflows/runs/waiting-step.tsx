"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import type { MouseEvent } from "react";
import { toast } from "sonner";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import { ExactArguments } from "@/components/approvals/exact-arguments";
import { useT } from "@/components/i18n/use-t";
import { Button, ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Toolbar } from "@/components/ui/page";
import { RelativeTime } from "@/components/ui/time";
import { VisibleText } from "@/components/ui/visible-text";
import { formatCents } from "@/server/core/wallet/money";
import type { Run } from "../workflow-params";

type Waiting = NonNullable<Run["waiting"]>;

export function WaitingStep({ runId, waiting }: { runId: string; waiting: Waiting }) {
  const t = useT();
  const { can_confirm, approval_id, wait_id } = waiting;
  const queryClient = useQueryClient();
  const decide = useMutation(
    useTRPC().decide_workflow_step.mutationOptions({
      onSuccess: (_run, { decision }) =>
        toast(decision === "confirm" ? t("Confirmed. The run goes on.") : t("Declined. The run has ended.")),
      async onError(error) {
        toastFailure(error);
        await queryClient.invalidateQueries();
      },
    }),
  );
  const deciding = (decision: "confirm" | "decline") => ({
    pending: decide.isPending && decide.variables.decision === decision,
    onClick({ detail: clickCount }: MouseEvent) {
      // By the second half of a double click, the button in this place may be the next step's.
      if (clickCount < 2 && !decide.isPending) decide.mutate({ execution_id: runId, wait_id, decision });
    },
  });
  const account = waiting.connected_as ?? waiting.connection_name;
  const confirmationTitle = can_confirm
    ? t("Waiting for your confirmation")
    : t("Waiting for its member's confirmation");
  return (
    <div className="flex flex-col gap-2.5">
      <Notice tone="warning" title={approval_id ? t("Waiting for approval") : confirmationTitle}>
        <p>
          {t("Step {step} has not run.", { step: waiting.step })}{" "}
          {account && <>{t.rich("It will run as {account}.", { account: <VisibleText text={account} /> })} </>}
          {waiting.cost_cents !== undefined && `${t("It costs {price}.", { price: formatCents(waiting.cost_cents) })} `}
          {approval_id && `${t("Once it is approved, the run goes on by itself.")} `}
          {t.rich("Without an answer, the run fails {time}.", { time: <RelativeTime at={waiting.expires_at} /> })}
        </p>
        {waiting.warning && <p className="mt-1.5 font-medium">{waiting.warning}</p>}
      </Notice>
      {waiting.arguments !== undefined && <ExactArguments value={waiting.arguments} />}
      {approval_id && (
        <ButtonLink href={`/approvals?peek=${approval_id}`} prefetch={false} className="self-start">
          {t("Open the request")}
        </ButtonLink>
      )}
      {can_confirm && (
        <Toolbar>
          <Button variant="primary" {...deciding("confirm")}>
            {t("Confirm and run")}
          </Button>
          <Button variant="caution" {...deciding("decline")}>
            {t("Decline")}
          </Button>
        </Toolbar>
      )}
    </div>
  );
}
