"use client";

import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { MemberLink } from "@/components/members/member-link";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { CopyableId } from "@/components/ui/copy-button";
import { Fact, Facts } from "@/components/ui/facts";
import { Field } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { Textarea } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Toolbar } from "@/components/ui/page";
import { PeekSection } from "@/components/ui/peek-panel";
import { TextLink } from "@/components/ui/text-link";
import { ExactTime, RelativeTime } from "@/components/ui/time";
import { VisibleText } from "@/components/ui/visible-text";
import { runHref, seesAllRuns } from "@/components/workflows/workflow-params";
import { formatCents } from "@/server/core/wallet/money";
import { inboxPollMs } from "./approval-params";
import { StateBadge } from "./approval-state";
import { ExactArguments } from "./exact-arguments";
import { describeStep } from "./inbox-rows";

type Approval = Outputs["get_approval"];

const isOpen = (approval?: Approval) => approval?.state === "pending" || approval?.state === "approved";

const useApproval = (approval_id: string) =>
  useQuery(
    useTRPC().get_approval.queryOptions(
      { approval_id },
      { refetchInterval: ({ state }) => isOpen(state.data) && inboxPollMs },
    ),
  );

export function ApprovalPeekTitle({ id }: { id: string }) {
  const t = useT();
  const { data } = useApproval(id);
  return data ? <code>{data.tool_name}</code> : t("Request");
}

export function ApprovalPeek({ id }: { id: string }) {
  const t = useT();
  return (
    <QueryView query={useApproval(id)}>
      {(approval) => (
        <>
          <Facts>
            <Fact label={t("State")}>
              <StateBadge state={approval.state} />
            </Fact>
            <Fact label={t("Requested by")}>
              {approval.user_name && <MemberLink id={approval.user_id} name={approval.user_name} />}
            </Fact>
            <Fact label={t("Workflow")}>
              {approval.workflow && <WorkflowStep {...approval.workflow} requesterId={approval.user_id} />}
            </Fact>
            <Fact label={t("Key")}>{approval.key_name}</Fact>
            <Fact label={t("Account")}>{approval.connected_as && <VisibleText text={approval.connected_as} />}</Fact>
            {approval.cost_cents !== null && <Fact label={t("Cost")}>{formatCents(approval.cost_cents)}</Fact>}
            <Fact label={t("Requested")}>
              <ExactTime at={approval.requested_at} />
            </Fact>
            <Fact label={t("Expires")}>{isOpen(approval) && <RelativeTime at={approval.expires_at} />}</Fact>
            {approval.rules.map(({ name, approvers, approved_by }, index) => (
              <Fact key={index} label={t("Rule")}>
                {name}
                <span className="block text-xs text-muted">
                  {approved_by
                    ? t("Approved by {approvedBy}", { approvedBy: approved_by })
                    : t("Approvers: {names}", { names: approvers.join(", ") || t("owners and admins, by default") })}
                </span>
              </Fact>
            ))}
            <Fact label={t("Rejected by")}>{approval.state === "rejected" && approval.decided_by}</Fact>
            <Fact label={t("Note")}>{approval.note}</Fact>
            <Fact label={t("Ran as")}>
              {approval.execution_id && <CopyableId id={approval.execution_id} label={t("call ID")} />}
            </Fact>
          </Facts>
          {approval.arguments !== undefined && (
            <PeekSection title={approval.is_exact ? t("Exact arguments") : t("Arguments, with secrets masked")}>
              <ExactArguments value={approval.arguments} />
            </PeekSection>
          )}
          {approval.can_reject && <Decision approval={approval} />}
          {approval.state === "pending" && approval.why_not && <Notice tone="info">{approval.why_not}</Notice>}
        </>
      )}
    </QueryView>
  );
}

/** An approver needn't be someone who may see the run. */
function WorkflowStep({
  execution_id,
  requesterId,
  ...workflow
}: NonNullable<Approval["workflow"]> & { requesterId: string }) {
  const t = useT();
  const { me } = useViewer();
  const text = describeStep(t, workflow);
  return requesterId === me.user_id || seesAllRuns(me) ? (
    <TextLink href={runHref(execution_id)}>{text}</TextLink>
  ) : (
    text
  );
}

function Decision({ approval }: { approval: Approval }) {
  const t = useT();
  const queryClient = useQueryClient();
  const decide = useMutation(
    useTRPC().decide_approval.mutationOptions({
      onSuccess({ state }) {
        if (state === "rejected") toast(t("Rejected. It won't run."));
        else if (state === "pending") toast(t("Approved. Another rule still waits."));
        else toast(approval.workflow ? t("Approved. The run goes on.") : t("Approved. It runs when it is repeated."));
      },
      onError: () => queryClient.invalidateQueries(),
    }),
  );
  const { fields, general } = formErrorsOf(decide.error, ["note"]);
  const isSending = (decision: string) => decide.isPending && decide.variables.decision === decision;
  return (
    <PeekSection title={t("Your decision")}>
      {approval.can_approve && approval.same_call_approved_at && (
        <Notice tone="warning" title={t("This very call has run before")}>
          {t.rich("It was approved {time}. A yes runs it again.", {
            time: <RelativeTime at={approval.same_call_approved_at} />,
          })}
        </Notice>
      )}
      <Form
        key={approval.state}
        onSubmit={(values) => {
          const decision = values.text("decision") === "approve" ? "approve" : "reject";
          decide.mutate({ approval_id: approval.approval_id, decision, note: values.text("note") });
        }}
      >
        <Field label={t("Note")} optional hint={t("The caller sees it.")} error={fields.note}>
          <Textarea name="note" rows={2} />
        </Field>
        {general && <Notice tone="danger">{general}</Notice>}
        <Toolbar>
          {approval.can_approve && (
            <Button type="submit" name="decision" value="approve" variant="primary" pending={isSending("approve")}>
              {t("Approve")}
            </Button>
          )}
          <Button type="submit" name="decision" value="reject" variant="caution" pending={isSending("reject")}>
            {approval.can_approve ? t("Reject") : t("Reject after all")}
          </Button>
        </Toolbar>
      </Form>
    </PeekSection>
  );
}
