"use client";

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { UserCheck } from "lucide-react";
import { useQueryState, useQueryStates } from "nuqs";
import { useState } from "react";
import { toast } from "sonner";
import { bindsViewerForGood } from "@/components/access/subject";
import { failureMessageOf } from "@/components/api/failure";
import { EmptyList } from "@/components/api/list-empty";
import { pageInput } from "@/components/api/paging";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { CopyableId } from "@/components/ui/copy-button";
import type { Column } from "@/components/ui/data-table";
import { EmptyState } from "@/components/ui/empty-state";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Toolbar } from "@/components/ui/page";
import { PeekTable } from "@/components/ui/peek-table";
import { Prose } from "@/components/ui/prose";
import { consentParams } from "./consent-params";
import { RuleDialog } from "./rule-dialog";
import { demandLabels, describeMinutes, describeTarget, subjectOf, type Rule } from "./rule-words";

const whoseCalls = (t: Translate, rule: Rule) =>
  rule.subject_type === "organization" ? t("Everyone") : rule.subject_name;

const columns = (t: Translate): Column<Rule>[] => [
  { header: t("Name"), cell: (rule) => <span className="font-medium">{rule.name}</span> },
  { header: t("Covers"), show: "medium", cell: (rule) => <Prose text={describeTarget(t, rule)} /> },
  {
    header: t("When|condition"),
    show: "wide",
    width: "w-1/3",
    muted: true,
    cell: (rule) => <Prose text={rule.when || t("Always")} />,
  },
  {
    header: t("For"),
    show: "wide",
    width: "w-44",
    muted: true,
    cell: (rule) => whoseCalls(t, rule),
  },
  {
    header: t("Demands"),
    width: "w-32",
    cell: ({ demand }) =>
      demand === "approval" ? <Badge tone="accent">{t("Approval")}</Badge> : <Badge>{t("Confirmation")}</Badge>,
  },
];

export function RuleList({ onCreate }: { onCreate?: () => void }) {
  const t = useT();
  const [{ page }] = useQueryStates(consentParams);
  const list = useQuery(
    useTRPC().list_consent_rules.queryOptions(pageInput(page), { placeholderData: keepPreviousData }),
  );
  const noRules = (
    <EmptyState
      icon={UserCheck}
      title={t("No consent rules")}
      action={onCreate && <Button onClick={onCreate}>{t("Create the first rule")}</Button>}
    >
      {t("An agent can confirm a call by itself. A rule can make one wait for a person, such as a refund over 100.")}
    </EmptyState>
  );
  return (
    <QueryView query={list}>
      {({ rules, total }) => (
        <PeekTable
          label={t("Consent rules")}
          rows={rules}
          rowId={(rule) => rule.rule_id}
          columns={columns(t)}
          empty={<EmptyList total={total}>{noRules}</EmptyList>}
          footer={<UrlPager total={total} />}
          peekLabel={t("Rule details")}
          peek={(id, rule) => ({
            title: rule?.name ?? t("Rule"),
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
  const t = useT();
  const { me, may } = useViewer();
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const close = () => setDialog(undefined);
  const isApproval = rule.demand === "approval";
  const lockedReason = bindsViewerForGood(me, subjectOf(rule))
    ? t("This rule binds you, so only an owner can delete it.")
    : undefined;
  return (
    <>
      {rule.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      <Facts>
        <Fact label={t("For")}>
          {rule.inherited ? t("{whom}, copied from their creator", { whom: whoseCalls(t, rule) }) : whoseCalls(t, rule)}
        </Fact>
        <Fact label={t("Covers")}>
          <Prose text={describeTarget(t, rule)} />
        </Fact>
        <Fact label={t("When|condition")}>
          <Prose text={rule.when || t("Always")} />
        </Fact>
        <Fact label={t("Demands")}>{t(demandLabels[rule.demand])}</Fact>
        <Fact label={t("Approvers")}>
          {isApproval &&
            (rule.approvers.map(({ subject_name }) => subject_name).join(", ") || (
              <Prose text={t("Whoever has `approvals:Decide`")} />
            ))}
        </Fact>
        <Fact label={t("Own calls")}>
          {isApproval &&
            (rule.allow_self_approval ? t("An approver may decide them") : t("Someone else must decide them"))}
        </Fact>
        <Fact label={t("Expires after")}>{isApproval && describeMinutes(t, rule.expires_after_minutes)}</Fact>
        <Fact label="ID">
          <CopyableId id={rule.rule_id} label={t("rule ID")} />
        </Fact>
      </Facts>
      {may("tool-permissions:ManageOthers") && (
        <Toolbar>
          <Button onClick={() => setDialog("edit")}>{t("Edit rule")}</Button>
          <Button variant="caution" disabledReason={lockedReason} onClick={() => setDialog("delete")}>
            {t("Delete rule")}
          </Button>
        </Toolbar>
      )}
      {dialog === "edit" && <RuleDialog rule={rule} onClose={close} />}
      {dialog === "delete" && <DeleteRuleDialog rule={rule} onClose={close} />}
    </>
  );
}

function DeleteRuleDialog({ rule, onClose }: { rule: Rule; onClose: () => void }) {
  const t = useT();
  const [, setPeek] = useQueryState("peek");
  const remove = useMutation(
    useTRPC().delete_consent_rule.mutationOptions({
      meta: { beforeRefresh: () => setPeek(null) },
      onSuccess: () => void toast(t("Deleted {name}.", { name: rule.name })),
    }),
  );
  return (
    <ConfirmDialog
      title={t("Delete {name}?", { name: rule.name })}
      consequence={t("From the next call it no longer asks. Requests that are open under it are voided.")}
      confirmLabel={t("Delete rule")}
      pending={remove.isPending}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ rule_id: rule.rule_id })}
      onClose={onClose}
    />
  );
}
