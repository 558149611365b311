"use client";

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { organizationSubject, ownerOnlyReason, subjectHref, type Subject } from "@/components/access/subject";
import { failureMessageOf } from "@/components/api/failure";
import { pageInput, pageSize } from "@/components/api/paging";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { ActionPolicy } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useGroupSource, useMemberSource, type PickerOption } from "@/components/pickers/option-sources";
import { Picker } from "@/components/pickers/picker";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Toolbar } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { PeekSection } from "@/components/ui/peek-panel";
import { TextLink } from "@/components/ui/text-link";
import { AttachmentDialog } from "./attachment-dialog";
import { AttachmentList } from "./attachment-list";
import { attachedSubject, mayAttachTo, type Attachment } from "./attachments";
import { PolicyEditorDialog } from "./policy-editor-dialog";
import { StatementList } from "./statement-list";
import type { KnownAction } from "./statements";

export function ActionPolicyPeek({ policy, known }: { policy: ActionPolicy; known: KnownAction[] }) {
  const t = useT();
  const { me, may } = useViewer();
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const close = () => setDialog(undefined);
  const lockedReason = policy.attachments.every((one) => mayAttachTo(me, attachedSubject(one)))
    ? undefined
    : t("It is attached to the organization, so only an owner can change it.");
  return (
    <>
      <StatementList statements={policy.statements} known={known} />
      {may("policies:Manage") && (
        <Toolbar>
          <Button disabledReason={lockedReason} onClick={() => setDialog("edit")}>
            {t("Edit policy")}
          </Button>
          <Button variant="caution" disabledReason={lockedReason} onClick={() => setDialog("delete")}>
            {t("Delete policy")}
          </Button>
        </Toolbar>
      )}
      <PeekSection title={t("Attached to")}>
        <Attachments key={policy.policy_id} policy={policy} />
        {may("policies:Manage") && <AttachButtons policy={policy} />}
      </PeekSection>
      {dialog === "edit" && <PolicyEditorDialog policy={policy} known={known} onSaved={close} onClose={close} />}
      {dialog === "delete" && <DeletePolicyDialog policy={policy} onClose={close} />}
    </>
  );
}

function Attachments({ policy }: { policy: ActionPolicy }) {
  const { may } = useViewer();
  const [chosenPage, setPage] = useState(1);
  // Detaching can empty the last page.
  const page = Math.min(chosenPage, Math.ceil(policy.attachment_count / pageSize) || 1);
  const input = { policy_id: policy.policy_id, ...pageInput(page) };
  const list = useQuery(useTRPC().list_policy_attachments.queryOptions(input, { placeholderData: keepPreviousData }));
  return (
    <QueryView query={list}>
      {({ attachments, total }) => (
        <>
          <AttachmentList
            attachments={attachments.map((one) => ({ policy, subject: attachedSubject(one), use: one.use }))}
            link={({ subject }) =>
              may("members:Read") ? (
                <TextLink href={`${subjectHref(subject)}?tab=actions`}>{subject.name}</TextLink>
              ) : (
                subject.name
              )
            }
          />
          <Pager page={page} pageSize={pageSize} total={total} onChange={setPage} />
        </>
      )}
    </QueryView>
  );
}

function AttachButtons({ policy }: { policy: ActionPolicy }) {
  const t = useT();
  const { me } = useViewer();
  const members = useMemberSource({}, (member) => ownerOnlyReason(t, me, member));
  const groups = useGroupSource();
  const [attaching, setAttaching] = useState<Attachment>();
  const attachTo =
    (type: Subject["type"], use: Attachment["use"]) =>
    ({ id, name }: PickerOption) =>
      setAttaching({ policy, subject: { type, id, name }, use });
  const organization = organizationSubject(me);
  return (
    <Toolbar>
      <Picker icon={Plus} source={members} onPick={attachTo("member", "grant")}>
        {t("Grant to a member")}
      </Picker>
      <Picker icon={Plus} source={groups} onPick={attachTo("group", "grant")}>
        {t("Grant to a group")}
      </Picker>
      <Picker icon={Plus} source={members} onPick={attachTo("member", "cap")}>
        {t("As a member's boundary")}
      </Picker>
      {mayAttachTo(me, organization) && (
        <Button icon={Plus} onClick={() => attachTo("organization", "cap")(organization)}>
          {t("As an organization control")}
        </Button>
      )}
      {attaching && <AttachmentDialog attachment={attaching} attached onClose={() => setAttaching(undefined)} />}
    </Toolbar>
  );
}

function DeletePolicyDialog({ policy, onClose }: { policy: ActionPolicy; onClose: () => void }) {
  const t = useT();
  const remove = useMutation(
    useTRPC().delete_action_policy.mutationOptions({
      onSuccess: () => void toast(t("Deleted {name}.", { name: policy.name })),
    }),
  );
  return (
    <ConfirmDialog
      title={t("Delete {name}?", { name: policy.name })}
      consequence={t(
        "Its {count, plural, one {# attachment} other {# attachments}} will go too, so what it allows, denies and limits ends at once. This can't be undone.",
        { count: policy.attachment_count },
      )}
      confirmLabel={t("Delete policy")}
      pending={remove.isPending}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ policy_id: policy.policy_id })}
      onClose={onClose}
    />
  );
}
