"use client";

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { UserCheck } from "lucide-react";
import { useQueryState, useQueryStates } from "nuqs";
import { useState } from "react";
import { toast } from "sonner";
import { bindsViewerForGood } from "@/components/access/subject";
import { failureMessageOf } from "@/components/api/failure";
import { pageInput } from "@/components/api/paging";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { CopyableId } from "@/components/ui/copy-button";
import type { Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Toolbar } from "@/components/ui/page";
import { PeekTable } from "@/components/ui/peek-table";
import { Prose } from "@/components/ui/prose";
import { consentParams } from "./consent-params";
import { RuleDialog } from "./rule-dialog";
import { demandLabels, describeMinutes, describeTarget, subjectOf, type Rule } from "./rule-words";

const whoseCalls = (rule: Rule) => (rule.subject_type === "organization" ? "Everyone" : rule.subject_name);

const columns: Column<Rule>[] = [
  { header: "Name", cell: (rule) => <span className="font-medium">{rule.name}</span> },
  { header: "Covers", show: "medium", cell: (rule) => <Prose text={describeTarget(rule)} /> },
  { header: "When", show: "wide", width: "w-1/3", muted: true, cell: (rule) => <Prose text={rule.when || "Always"} /> },
  {
    header: "For",
    show: "wide",
    width: "w-44",
    muted: true,
    cell: whoseCalls,
  },
  {
    header: "Demands",
    width: "w-32",
    cell: ({ demand }) => (demand === "approval" ? <Badge tone="accent">Approval</Badge> : <Badge>Confirmation</Badge>),
  },
];

export function RuleList({ onCreate }: { onCreate?: () => void }) {
  const [{ page }, setParams] = useQueryStates(consentParams);
  const list = useQuery(
    useTRPC().list_consent_rules.queryOptions(pageInput(page), { placeholderData: keepPreviousData }),
  );
  const noRules = (
    <EmptyState
      icon={UserCheck}
      title="No consent rules"
      action={onCreate && <Button onClick={onCreate}>Create the first rule</Button>}
    >
      An agent can confirm a call by itself. A rule can make one wait for a person, such as a refund over 100.
    </EmptyState>
  );
  return (
    <QueryView query={list}>
      {({ rules, total }) => (
        <PeekTable
          label="Consent rules"
          rows={rules}
          rowId={(rule) => rule.rule_id}
          columns={columns}
          empty={total === 0 ? noRules : <NoMatches onClear={() => void setParams({ page: null })} />}
          footer={<UrlPager total={total} />}
          peekLabel="Rule details"
          peek={(id, rule) => ({
            title: rule?.name ?? "Rule",
            content: rule ? <RulePeek rule={rule} /> : <UnlistedRule id={id} />,
          })}
        />
      )}
    </QueryView>
  );
}

function UnlistedRule({ id }: { id: string }) {
  const query = useQuery(useTRPC().get_consent_rule.queryOptions({ rule_id: id }));
  return <QueryView query={query}>{(rule) => <RulePeek rule={rule} />}</QueryView>;
}

function RulePeek({ rule }: { rule: Rule }) {
  const { me, may } = useViewer();
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const close = () => setDialog(undefined);
  const isApproval = rule.demand === "approval";
  const lockedReason = bindsViewerForGood(me, subjectOf(rule)) ? "It binds you, so only an owner can." : undefined;
  return (
    <>
      {rule.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      <Facts>
        <Fact label="For">{whoseCalls(rule) + (rule.inherited ? ", copied from their creator" : "")}</Fact>
        <Fact label="Covers">
          <Prose text={describeTarget(rule)} />
        </Fact>
        <Fact label="When">
          <Prose text={rule.when || "Always"} />
        </Fact>
        <Fact label="Demands">{demandLabels[rule.demand]}</Fact>
        <Fact label="Approvers">
          {isApproval &&
            (rule.approvers.map(({ subject_name }) => subject_name).join(", ") || (
              <Prose text="Whoever has `approvals:Decide`" />
            ))}
        </Fact>
        <Fact label="Own calls">
          {isApproval && (rule.allow_self_approval ? "An approver may decide them" : "Someone else must decide them")}
        </Fact>
        <Fact label="Expires after">{isApproval && describeMinutes(rule.expires_after_minutes)}</Fact>
        <Fact label="ID">
          <CopyableId id={rule.rule_id} label="rule ID" />
        </Fact>
      </Facts>
      {may("tool-permissions:ManageOthers") && (
        <Toolbar>
          <Button onClick={() => setDialog("edit")}>Edit rule</Button>
          <Button variant="caution" disabledReason={lockedReason} onClick={() => setDialog("delete")}>
            Delete rule
          </Button>
        </Toolbar>
      )}
      {dialog === "edit" && <RuleDialog rule={rule} onClose={close} />}
      {dialog === "delete" && <DeleteRuleDialog rule={rule} onClose={close} />}
    </>
  );
}

function DeleteRuleDialog({ rule, onClose }: { rule: Rule; onClose: () => void }) {
  const [, setPeek] = useQueryState("peek");
  const remove = useMutation(
    useTRPC().delete_consent_rule.mutationOptions({
      meta: { beforeRefresh: () => setPeek(null) },
      onSuccess: () => void toast(`Deleted ${rule.name}.`),
    }),
  );
  return (
    <ConfirmDialog
      title={`Delete ${rule.name}?`}
      consequence="From the next call it no longer asks. Requests that are open under it are voided."
      confirmLabel="Delete rule"
      pending={remove.isPending}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ rule_id: rule.rule_id })}
      onClose={onClose}
    />
  );
}
