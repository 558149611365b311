"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { FieldGroup } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Section } from "@/components/ui/page";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { ConnectDialog } from "./connect-form";
import { hasWayToConnect } from "./connection-labels";
import type { Connectable } from "./connection-params";
import { EveryonesConnections } from "./everyones-connections";
import { OauthAppRow } from "./oauth-app";

const rules = {
  either: {
    label: msg("Personal or shared"),
    hint: msg("Members use their own connections, and those shared with them."),
  },
  personal: { label: msg("Personal only"), hint: msg("Everyone acts as themselves. Shared connections are not used.") },
  shared: { label: msg("Shared only"), hint: msg("Members can't add connections, and those they have are not used.") },
} satisfies Record<Connectable["rule"], object>;

/** What admins decide and see of one service's connections. */
export function OrganizationSettings({ service }: { service: Connectable }) {
  const t = useT();
  const manages = useViewer().may("connections:Manage");
  const [dialog, setDialog] = useState<"rule" | "organization" | "agent">();
  const close = () => setDialog(undefined);
  const { label, hint } = rules[service.rule];
  const noWay = hasWayToConnect(service) ? undefined : t("Set up the OAuth app first.");
  const reasonUnder = (rule: Connectable["rule"]) =>
    service.rule === rule ? t('The rule is "{rule}".', { rule: t(label) }) : noWay;
  return (
    <>
      <Section title={t("For the organization")}>
        <SettingList>
          {service.takes_sign_in && <OauthAppRow service={service} />}
          <SettingRow
            title={t("Whose connections calls use")}
            description={t("{rule}. {meaning}", { rule: t(label), meaning: t(hint) })}
          >
            {manages && <Button onClick={() => setDialog("rule")}>{t("Change rule")}</Button>}
          </SettingRow>
          {manages && (
            <SettingRow
              title={t("Connections for others")}
              description={t(
                "A shared connection has its own list of who may use it. An agent can't sign in, so an admin connects for it.",
              )}
            >
              <div className="flex flex-wrap gap-2">
                <Button disabledReason={reasonUnder("personal")} onClick={() => setDialog("organization")}>
                  {t("Add a shared connection")}
                </Button>
                <Button disabledReason={reasonUnder("shared")} onClick={() => setDialog("agent")}>
                  {t("Connect for an agent")}
                </Button>
              </div>
            </SettingRow>
          )}
        </SettingList>
      </Section>
      <Section title={t("Who has connected it")}>
        <EveryonesConnections service={service} />
      </Section>
      {dialog === "rule" ? (
        <RuleDialog service={service} onClose={close} />
      ) : (
        dialog && <ConnectDialog service={service} owner={dialog} onClose={close} />
      )}
    </>
  );
}

function RuleDialog({ service, onClose }: { service: Connectable; onClose: () => void }) {
  const t = useT();
  const save = useMutation(
    useTRPC().set_connection_rule.mutationOptions({
      onSuccess({ ignored_count }) {
        if (ignored_count > 0)
          toast(
            t("Saved. This rule leaves {count, plural, one {# connection} other {# connections}} unused.", {
              count: ignored_count,
            }),
          );
        onClose();
      },
    }),
  );
  return (
    <FormDialog
      title={t("Rule for {name}", { name: service.display_name })}
      description={t(
        "It holds from the next call. Connections that it leaves out are kept, in case you change it back.",
      )}
      submitLabel={t("Save")}
      pending={save.isPending}
      error={failureMessageOf(save.error)}
      onSubmit={(values) => save.mutate({ service: service.name, rule: values.text("rule") as Connectable["rule"] })}
      onClose={onClose}
    >
      <FieldGroup legend={t("Whose connections calls use")}>
        {Object.entries(rules).map(([rule, words]) => (
          <Choice
            key={rule}
            type="radio"
            name="rule"
            value={rule}
            defaultChecked={rule === service.rule}
            card
            label={t(words.label)}
            hint={t(words.hint)}
          />
        ))}
      </FieldGroup>
    </FormDialog>
  );
}
