"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { failureMessageOf, formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { CodeBlock } from "@/components/ui/code-block";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";
import { ResultDialog } from "@/components/ui/result-dialog";
import { shellWord } from "@/components/ui/shell-word";

export type NewToken = Outputs["create_network_agent"];

interface MakesToken {
  onToken: (made: NewToken) => void;
  onClose: () => void;
}

interface AboutAgent {
  agent: Pick<NewToken, "network_agent_id" | "name" | "services" | "status">;
  onClose: () => void;
}

const showingToken = ({ onToken, onClose }: MakesToken) => ({
  onSuccess(made: NewToken) {
    onClose();
    onToken(made);
  },
});

const meanwhile = (t: Translate, { services }: AboutAgent["agent"], warning: Message) =>
  services.length > 0 ? ` ${t(warning, { services: services.join(", ") })}` : "";

export function AddAgentDialog(props: MakesToken) {
  const t = useT();
  const add = useMutation(useTRPC().create_network_agent.mutationOptions(showingToken(props)));
  const { fields, general } = formErrorsOf(add.error, ["name"]);
  return (
    <FormDialog
      title={t("Add a data-plane agent")}
      description={t("One for each private network. You can run several copies of it.")}
      submitLabel={t("Add agent")}
      pending={add.isPending}
      error={general}
      onSubmit={(values) => add.mutate({ name: values.text("name") })}
      onClose={props.onClose}
    >
      <Field label={t("Name")} hint={t("Letters, digits, - and _. It can't be changed.")} error={fields.name}>
        <Input name="name" required placeholder="eu-prod" />
      </Field>
    </FormDialog>
  );
}

function wordOf(list: string): string {
  const entries = list.match(/[^\s,]+/g);
  return entries ? shellWord(entries.join()) : "";
}

export function TokenDialog(props: { made: NewToken; isConnected: boolean; onClose: () => void }) {
  const t = useT();
  const { made, isConnected, onClose } = props;
  const [[hosts, setHosts], [prefixes, setPrefixes]] = [useState(""), useState("")];
  const command =
    made.command.replace("HOST:PORT", (blank) => wordOf(hosts) || blank) +
    (wordOf(prefixes) && ` --references ${wordOf(prefixes)}`);
  return (
    <ResultDialog
      title={t("Start {name}", { name: made.name })}
      description={t("Run the command inside the private network. The token in it is shown only now.")}
      wide
      onClose={onClose}
    >
      <Field
        label={t("Hosts that it may reach")}
        hint={t("Toolgate can't widen this. Names, wildcards or ranges, with or without a port.")}
      >
        <Input
          value={hosts}
          onChange={(event) => setHosts(event.target.value)}
          placeholder="db.internal:5432, 10.0.0.0/8"
        />
      </Field>
      <Field
        label={t("Secrets that it may read")}
        optional
        hint={t("For Vault, set VAULT_ADDR and VAULT_TOKEN where it runs.")}
      >
        <Input
          value={prefixes}
          onChange={(event) => setPrefixes(event.target.value)}
          placeholder="vault://secret/toolgate/, env://DB_"
        />
      </Field>
      <CodeBlock code={command} label={t("command")} />
      <p role="status">
        <Badge dot tone={isConnected ? "success" : "neutral"}>
          {isConnected ? t("It is connected") : t("Waiting for it to connect")}
        </Badge>
      </p>
    </ResultDialog>
  );
}

export function RotateDialog({ agent, ...props }: AboutAgent & MakesToken) {
  const t = useT();
  const rotate = useMutation(useTRPC().rotate_network_agent.mutationOptions(showingToken(props)));
  const isRevoked = agent.status === "revoked";
  return (
    <ConfirmDialog
      title={t("Give {name} a new token?", { name: agent.name })}
      consequence={
        isRevoked
          ? t("It can connect again with the new one.")
          : t("Its token stops working at once.") +
            meanwhile(t, agent, msg("Calls to {services} fail until a copy has the new one."))
      }
      confirmLabel={t("Make a token")}
      destructive={!isRevoked}
      pending={rotate.isPending}
      error={failureMessageOf(rotate.error)}
      onConfirm={() => rotate.mutate({ network_agent_id: agent.network_agent_id })}
      onClose={props.onClose}
    />
  );
}

export function RevokeDialog({ agent, onClose }: AboutAgent) {
  const t = useT();
  const revoke = useMutation(useTRPC().revoke_network_agent.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={t("Revoke {name}?", { name: agent.name })}
      consequence={
        t("Every copy is cut off at once, in mid-call too.") +
        meanwhile(t, agent, msg("Calls to {services} fail until an owner gives it a new token."))
      }
      confirmLabel={t("Revoke agent")}
      pending={revoke.isPending}
      error={failureMessageOf(revoke.error)}
      onConfirm={() => revoke.mutate({ network_agent_id: agent.network_agent_id })}
      onClose={onClose}
    />
  );
}

export function DeleteDialog({ agent, onClose }: AboutAgent) {
  const t = useT();
  const remove = useMutation(useTRPC().delete_network_agent.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={t("Delete {name}?", { name: agent.name })}
      consequence={t("Every copy is cut off, and its token stops working.")}
      confirmLabel={t("Delete agent")}
      pending={remove.isPending}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ network_agent_id: agent.network_agent_id })}
      onClose={onClose}
    />
  );
}
