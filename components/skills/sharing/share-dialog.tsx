"use client";

import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { failureMessageOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC, useTRPCClient } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import type { OptionSource, PickerOption } from "@/components/pickers/option-sources";
import { Picker } from "@/components/pickers/picker";
import { useViewer } from "@/components/shell/viewer";
import { Button, IconButton } from "@/components/ui/button";
import { Dialog, DialogActions, DialogCancel } from "@/components/ui/dialog";
import { Field, FieldGroup } from "@/components/ui/field";
import { Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";

type Sharing = Outputs["get_skill_sharing"];
type Audience = Exclude<Sharing["visibility"], "private">;

interface Holder extends PickerOption {
  access: "read" | "edit" | "own";
}

const audienceHints: Record<Audience, Message> = {
  shared: msg("Nobody else can read it, not even admins."),
  internal: msg("Every member and agent can read it, and is told of it in their context."),
  public: msg("Other organizations can read its files, but see neither its history nor your members."),
};

export function ShareDialog({ skillId, name, onClose }: { skillId: string; name: string; onClose: () => void }) {
  const t = useT();
  // Read once, since whoever saves may thereby lose the right to read it again.
  const sharing = useQuery(
    useTRPC().get_skill_sharing.queryOptions({ skill_id: skillId }, { gcTime: 0, staleTime: "static" }),
  );
  return (
    <Dialog wide title={t("Share {name}", { name })} description={t("It keeps its ID and its link.")} onClose={onClose}>
      <QueryView query={sharing}>{(saved) => <SharingForm saved={saved} onClose={onClose} />}</QueryView>
    </Dialog>
  );
}

function useTargetSource(takenIds: string[]): OptionSource {
  const t = useT();
  const client = useTRPCClient();
  return {
    noun: msg("members and groups"),
    filter: { takenIds },
    async find(query) {
      const { targets, total } = await client.list_share_targets.query({ query });
      const options = targets.map(({ subject_id: id, subject_name: name, subject_type: type }) => ({
        ...{ id, name, detail: type === "group" ? t("Group") : undefined },
        disabledReason: takenIds.includes(id) ? t("Already listed") : undefined,
      }));
      return { options, total };
    },
  };
}

function SharingForm({ saved, onClose }: { saved: Sharing; onClose: () => void }) {
  const t = useT();
  const { me } = useViewer();
  const router = useRouter();
  const queryClient = useQueryClient();
  const savedAudience = saved.visibility === "private" ? "shared" : saved.visibility;
  const savedHolders: Holder[] = saved.grants.map(({ subject_id: id, subject_name: name, subject_type, access }) => ({
    ...{ id, name, access },
    detail: subject_type === "group" ? t("Group") : undefined,
  }));
  const [audience, setAudience] = useState<Audience>(savedAudience);
  const [holders, setHolders] = useState(savedHolders);
  const source = useTargetSource([saved.owner.user_id, ...holders.map(({ id }) => id)]);
  const heir = holders.find(({ access }) => access === "own");
  const share = useMutation(
    useTRPC().share_skill.mutationOptions({
      meta: { skipRefresh: true },
      async onSuccess({ access }) {
        if (access) await queryClient.invalidateQueries();
        else router.push("/skills");
        onClose();
      },
    }),
  );

  function setAccess(id: string, access: Holder["access"]) {
    const others = (holder: Holder): Holder =>
      access === "own" && holder === heir ? { ...heir, access: "edit" } : holder;
    setHolders(holders.map((holder) => (holder.id === id ? { ...holder, access } : others(holder))));
  }

  /** Only what was changed here, so that what someone else changed meanwhile stays. */
  function save() {
    const removed = savedHolders.filter(({ id }) => !holders.some((holder) => holder.id === id));
    const changed = holders.filter(({ id, access }) => savedHolders.find((was) => was.id === id)?.access !== access);
    share.mutate({
      skill_id: saved.skill_id,
      visibility: audience === savedAudience ? undefined : audience,
      owner_id: heir?.id,
      grants: [
        ...removed.map(({ id }) => ({ subject_id: id, access: "none" as const })),
        ...changed.flatMap(({ id, access }) => (access === "own" ? [] : { subject_id: id, access })),
      ],
    });
  }

  const audienceHint = t(audienceHints[audience]);
  return (
    <div className="flex flex-col gap-4">
      <FieldGroup legend={t("Members and groups")}>
        <ul className="divide-y rounded-lg border">
          <li className="flex min-h-11 items-center justify-between gap-2 px-3">
            <span className="truncate">{saved.owner.name}</span>
            <span className="shrink-0 text-muted">{heir ? t("Can edit") : t("Owner")}</span>
          </li>
          {holders.map(({ id, name, detail, access }) => (
            <li key={id} className="flex min-h-11 items-center gap-2 pr-1.5 pl-3">
              <span className="min-w-0 flex-1 truncate">
                {name} <span className="text-xs text-muted">{detail}</span>
              </span>
              <Select
                aria-label={t("Access of {name}", { name })}
                value={access}
                onChange={({ target }) => setAccess(id, target.value as Holder["access"])}
              >
                <option value="read">{t("Can read")}</option>
                <option value="edit">{t("Can edit")}</option>
                {/* Only a group has a detail. */}
                {!detail && <option value="own">{t("Make owner")}</option>}
              </Select>
              <IconButton
                icon={X}
                label={t("Remove {name}", { name })}
                onClick={() => setHolders(holders.filter((holder) => holder.id !== id))}
              />
            </li>
          ))}
        </ul>
        <Picker
          icon={Plus}
          source={source}
          onPick={(option) => setHolders([...holders, { ...option, access: "read" }])}
        >
          {t("Add a member or group")}
        </Picker>
      </FieldGroup>
      <Field
        label={t("Who may use it")}
        hint={
          saved.can_publish ? audienceHint : `${audienceHint} ${t("Here, only admins may open a skill more widely.")}`
        }
      >
        <Select value={audience} onChange={({ target }) => setAudience(target.value as Audience)}>
          <option value="shared">{t("Only those listed")}</option>
          <option value="internal" disabled={!saved.can_publish && savedAudience === "shared"}>
            {t("Everyone in {organization}", { organization: me.organization.name })}
          </option>
          <option value="public" disabled={!saved.can_publish && savedAudience !== "public"}>
            {t("Everyone on this instance")}
          </option>
        </Select>
      </Field>
      {heir && (
        <Notice tone="warning">
          {t("{name} will decide who has access, and can delete the skill.", { name: heir.name })}
        </Notice>
      )}
      {share.error && <Notice tone="danger">{failureMessageOf(share.error)}</Notice>}
      <DialogActions>
        <DialogCancel />
        <Button variant="primary" pending={share.isPending} onClick={save}>
          {t("Save")}
        </Button>
      </DialogActions>
    </div>
  );
}
