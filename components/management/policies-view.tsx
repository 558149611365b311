"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plus, ShieldCheck } from "lucide-react";
import { useQueryState, useQueryStates } from "nuqs";
import { pageInput } from "@/components/api/paging";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { ActionPolicy } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { formatNumber } from "@/components/ui/format";
import { Page } from "@/components/ui/page";
import { PeekTable } from "@/components/ui/peek-table";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { PolicyEditorDialog } from "./policy-editor-dialog";
import { actionPolicyParams } from "./policy-params";
import { ActionPolicyPeek } from "./policy-peek";
import { patternsOf } from "./statements";

const columns: Column<ActionPolicy>[] = [
  { header: "Name", cell: (policy) => <span className="font-medium">{policy.name}</span> },
  { header: "Allows", show: "wide", muted: true, cell: ({ statements }) => patternsOf(statements, "allow").join(", ") },
  { header: "Denies", show: "wide", muted: true, cell: ({ statements }) => patternsOf(statements, "deny").join(", ") },
  {
    header: "Attached to",
    muted: true,
    cell: ({ attachments, attachment_count }) => {
      const names = attachments.map(({ subject_name }) => subject_name).join(", ") || "Nobody";
      const more = attachment_count - attachments.length;
      return more > 0 ? `${names} and ${formatNumber(more)} more` : names;
    },
  },
];

export function ActionPoliciesView() {
  const mayEdit = useViewer().may("policies:Manage");
  const dialog = useCreateDialog();
  const [, setPeek] = useQueryState("peek");
  const [{ page }, setParams] = useQueryStates(actionPolicyParams);
  const list = useQuery(
    useTRPC().list_action_policies.queryOptions(pageInput(page), { placeholderData: keepPreviousData }),
  );

  const noPolicies = (
    <EmptyState
      icon={ShieldCheck}
      title="No management policies"
      action={mayEdit && <Button onClick={dialog.open}>Create the first policy</Button>}
    >
      Roles alone decide who may manage what.
    </EmptyState>
  );
  return (
    <Page
      title="Management policies"
      description="Who may manage what in Toolgate, beyond or short of their role."
      actions={
        mayEdit && (
          <Button variant="primary" icon={Plus} onClick={dialog.open}>
            Create policy
          </Button>
        )
      }
    >
      <UnreadableParams params={actionPolicyParams} />
      <QueryView query={list}>
        {({ policies, actions, total }) => (
          <>
            <PeekTable
              label="Management policies"
              rows={policies}
              rowId={(policy) => policy.policy_id}
              columns={columns}
              empty={total === 0 ? noPolicies : <NoMatches onClear={() => void setParams(null)} />}
              footer={<UrlPager total={total} />}
              peekLabel="Policy details"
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
