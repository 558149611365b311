"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plus, ShieldCheck } from "lucide-react";
import { useQueryState, useQueryStates } from "nuqs";
import { EmptyList } from "@/components/api/list-empty";
import { pageInput } from "@/components/api/paging";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { ActionPolicy } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { EmptyState } from "@/components/ui/empty-state";
import { Page } from "@/components/ui/page";
import { PeekTable } from "@/components/ui/peek-table";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { PolicyEditorDialog } from "./policy-editor-dialog";
import { actionPolicyParams } from "./policy-params";
import { ActionPolicyPeek } from "./policy-peek";
import { patternsOf } from "./statements";

const columns = (t: Translate): Column<ActionPolicy>[] => [
  { header: t("Name"), cell: (policy) => <span className="font-medium">{policy.name}</span> },
  {
    header: t("Allows"),
    show: "wide",
    muted: true,
    cell: ({ statements }) => patternsOf(statements, "allow").join(", "),
  },
  {
    header: t("Denies"),
    show: "wide",
    muted: true,
    cell: ({ statements }) => patternsOf(statements, "deny").join(", "),
  },
  {
    header: t("Attached to"),
    muted: true,
    cell: ({ attachments, attachment_count }) => {
      const names = attachments.map(({ subject_name }) => subject_name).join(", ") || t("Nobody");
      const more = attachment_count - attachments.length;
      return more > 0 ? t("{names} and {more, number} more", { names, more }) : names;
    },
  },
];

export function ActionPoliciesView() {
  const t = useT();
  const mayEdit = useViewer().may("policies:Manage");
  const dialog = useCreateDialog();
  const [, setPeek] = useQueryState("peek");
  const [{ page }] = useQueryStates(actionPolicyParams);
  const list = useQuery(
    useTRPC().list_action_policies.queryOptions(pageInput(page), { placeholderData: keepPreviousData }),
  );

  const noPolicies = (
    <EmptyState
      icon={ShieldCheck}
      title={t("No management policies")}
      action={mayEdit && <Button onClick={dialog.open}>{t("Create the first policy")}</Button>}
    >
      {t("Roles alone decide who may manage what.")}
    </EmptyState>
  );
  return (
    <Page
      title={t("Management policies")}
      description={t("Who may manage what in Toolgate, beyond or short of their role.")}
      actions={
        mayEdit && (
          <Button variant="primary" icon={Plus} onClick={dialog.open}>
            {t("Create policy")}
          </Button>
        )
      }
    >
      <UnreadableParams params={actionPolicyParams} />
      <QueryView query={list}>
        {({ policies, actions, total }) => (
          <>
            <PeekTable
              label={t("Management policies")}
              rows={policies}
              rowId={(policy) => policy.policy_id}
              columns={columns(t)}
              empty={<EmptyList total={total}>{noPolicies}</EmptyList>}
              footer={<UrlPager total={total} />}
              peekLabel={t("Policy details")}
              peek={(_id, policy) =>
                policy && { title: policy.name, content: <ActionPolicyPeek policy={policy} known={actions} /> }
              }
            />
            {dialog.isOpen && mayEdit && (
              <PolicyEditorDialog
                known={actions}
                onSaved={(id) => {
                  dialog.close();
                  void setPeek(id);
                }}
                onClose={dialog.close}
              />
            )}
          </>
        )}
      </QueryView>
    </Page>
  );
}
