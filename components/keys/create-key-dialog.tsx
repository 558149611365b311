"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { NewKey } from "@/components/connect/connect-guide";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { useMemberSource, type OptionSource } from "@/components/pickers/option-sources";
import { Picker } from "@/components/pickers/picker";
import { useViewer } from "@/components/shell/viewer";
import { FieldGroup } from "@/components/ui/field";
import { FormRow, type FormValues } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { NameField } from "@/components/ui/name-field";
import { ConfirmationChoice, RateLimitField, readCallLimits } from "./call-limit-fields";
import { LifetimeField, readExpiry } from "./lifetime-field";
import { ReachFields, readReach } from "./reach-fields";
import { readScopes, ScopeChoices } from "./scope-choices";

interface CreateKeyDialogProps {
  /** Without one, the form offers the viewer and the agents. */
  owner?: NewKey["owner"];
  onCreated: (key: NewKey) => void;
  onClose: () => void;
}

export function CreateKeyDialog({ owner, onCreated, onClose }: CreateKeyDialogProps) {
  const t = useT();
  const { me, may } = useViewer();
  const agentSource = useMemberSource({ kind: "agent" });
  const [holder, setHolder] = useState<NewKey["owner"]>(owner ?? me);
  const create = useMutation(
    useTRPC().create_key.mutationOptions({
      onSuccess({ api_key }) {
        onClose();
        onCreated({ apiKey: api_key, owner: holder });
      },
    }),
  );
  const { fields, general } = formErrorsOf(create.error, [
    "name",
    "scopes",
    "rate_limit_per_minute",
    "expires_at",
    "allowed_services",
    "allowed_tools",
  ]);
  const holderName = holder.user_id === me.user_id ? t("{name} (you)", { name: holder.name }) : holder.name;
  const holderSource: OptionSource = {
    ...agentSource,
    noun: msg("agents"),
    async find(query) {
      const { options, total } = await agentSource.find(query);
      return query
        ? { options, total }
        : { options: [{ id: me.user_id, name: me.name, detail: t("You") }, ...options], total: total + 1 };
    },
  };

  function submit(values: FormValues) {
    create.mutate({
      name: values.text("name"),
      user_id: holder.user_id,
      scopes: readScopes(values),
      expires_at: readExpiry(values),
      ...readReach(values),
      ...readCallLimits(values),
    });
  }

  return (
    <FormDialog
      title={t("Create a key")}
      description={t("A key acts as its member, and can never do more than they may.")}
      submitLabel={t("Create key")}
      wide
      pending={create.isPending}
      error={general}
      onSubmit={submit}
      onClose={onClose}
    >
      <FormRow>
        <NameField placeholder={t("Work laptop")} error={fields.name} />
        <FieldGroup legend={t("Member")}>
          {!owner && may("agents:Manage") ? (
            <Picker
              label={t("Member")}
              source={holderSource}
              onPick={({ id, name }) => setHolder({ user_id: id, name })}
            >
              {holderName}
            </Picker>
          ) : (
            <p className="truncate leading-8">{holderName}</p>
          )}
        </FieldGroup>
      </FormRow>
      <ScopeChoices error={fields.scopes} />
      <ReachFields errors={fields} />
      <FormRow>
        <LifetimeField organization={me.organization} error={fields.expires_at} />
        <RateLimitField error={fields.rate_limit_per_minute} />
      </FormRow>
      <ConfirmationChoice organization={me.organization} />
    </FormDialog>
  );
}
