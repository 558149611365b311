"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import type { Subject } from "@/components/access/subject";
import { VerdictBadge } from "@/components/access/verdict";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useActionPolicySource, type PickerOption } from "@/components/pickers/option-sources";
import { Picker } from "@/components/pickers/picker";
import { useViewer } from "@/components/shell/viewer";
import { DataTable, type Column } from "@/components/ui/data-table";
import { Section, Toolbar } from "@/components/ui/page";
import { TextLink } from "@/components/ui/text-link";
import { ActionLabel } from "./action-label";
import { AttachmentDialog } from "./attachment-dialog";
import { AttachmentList } from "./attachment-list";
import { mayAttachTo, type Attachment } from "./attachments";

type ActionRow = Outputs["list_user_actions"]["actions"][number];

function describeActionRule(t: Translate, { rule, policy = "" }: ActionRow): string {
  return {
    explicit_deny: t("Denied by the policy {policy}", { policy }),
    organization_control: t("The organization's control {policy}", { policy }),
    boundary: t("The boundary {policy}", { policy }),
    policy: t("The policy {policy}", { policy }),
    role_default: t("Default for the role"),
  }[rule];
}

const columns = (t: Translate): Column<ActionRow>[] => [
  {
    header: t("Action"),
    cell: (row) => (
      <>
        <ActionLabel summary={row.summary} action={row.action} />
        <span className="block pb-1.5 text-xs whitespace-normal text-muted @3xl:hidden">
          {describeActionRule(t, row)}
        </span>
      </>
    ),
  },
  { header: t("Access"), width: "w-26", cell: (row) => <VerdictBadge row={row} /> },
  { header: t("Decided by"), width: "w-72", show: "wide", muted: true, cell: (row) => describeActionRule(t, row) },
];

const effectTitles = {
  member: msg("What they may manage"),
  group: msg("What a plain member of it may manage"),
  organization: msg("What a plain member may manage"),
};

/** The management policies attached to a subject, and the actions that result. */
export function SubjectActions({ subject }: { subject: Subject }) {
  const t = useT();
  const { me } = useViewer();
  const query = useQuery(useTRPC().list_user_actions.queryOptions({ target_user_id: subject.id }));
  const source = useActionPolicySource();
  const [attaching, setAttaching] = useState<Attachment>();
  const attachAs =
    (use: Attachment["use"]) =>
    ({ id, name }: PickerOption) =>
      setAttaching({ policy: { policy_id: id, name }, subject, use });

  return (
    <QueryView query={query}>
      {({ actions, attached }) => (
        <>
          <Section title={t("Policies attached directly")}>
            <AttachmentList
              attachments={attached.map(({ use, ...policy }) => ({ policy, subject, use }))}
              link={({ policy }) => (
                <TextLink href={`/management-policies?peek=${policy.policy_id}`}>{policy.name}</TextLink>
              )}
            />
            {mayAttachTo(me, subject) && (
              <Toolbar>
                <Picker icon={Plus} source={source} onPick={attachAs("grant")}>
                  {t("Grant a policy")}
                </Picker>
                {subject.type !== "group" && (
                  <Picker icon={Plus} source={source} onPick={attachAs("cap")}>
                    {subject.type === "member" ? t("Set a boundary") : t("Add a control")}
                  </Picker>
                )}
              </Toolbar>
            )}
          </Section>
          <Section title={t(effectTitles[subject.type])}>
            <DataTable
              label={t("Management actions")}
              rows={actions}
              rowId={(row) => row.action}
              columns={columns(t)}
              empty={null}
            />
          </Section>
          {attaching && <AttachmentDialog attachment={attaching} attached onClose={() => setAttaching(undefined)} />}
        </>
      )}
    </QueryView>
  );
}
