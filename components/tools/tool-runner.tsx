"use client";

import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { failureOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { JsonBlock } from "@/components/ui/code-block";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Disclosure } from "@/components/ui/disclosure";
import { Section } from "@/components/ui/page";
import { reveal } from "@/components/ui/reveal";
import { TextLink } from "@/components/ui/text-link";
import { formatCents } from "@/server/core/wallet/money";
import type { JsonObject } from "@/server/platform/json";
import { ConnectionPicker } from "./connection-picker";
import { ArgumentForm } from "./argument-form";
import { CallFailure } from "./call-failure";
import { CallResult } from "./call-result";

interface ToolRunnerProps {
  name: string;
  schema: JsonObject;
  /** What can be done with a call that worked. */
  nextStep?: (args: JsonObject) => ReactNode;
}

export function ToolRunner({ name, schema, nextStep }: ToolRunnerProps) {
  const t = useT();
  const seesLog = useViewer().may("analytics:Logs");
  const call = useMutation(useTRPC().execute_tool.mutationOptions({ meta: { skipRefresh: true } }));
  const [args, setArgs] = useState<JsonObject>({});
  const [account, setAccount] = useState("");
  const failure = call.error ? failureOf(call.error) : undefined;
  const { execution_id: failedId, confirm_token, ...details } = failure?.details ?? {};
  const logId = call.data?.execution_id ?? failedId;

  function run(next: JsonObject) {
    setArgs(next);
    call.mutate({ tool_name: name, arguments: next, connection_id: account || undefined });
  }

  /** The token is bound to the call as it was sent, whatever the form holds by now. */
  function resume() {
    if (call.variables && typeof confirm_token === "string") call.mutate({ ...call.variables, confirm_token });
  }

  const outcome = (
    <div
      key={call.status}
      ref={call.isSuccess || call.isError ? reveal : undefined}
      className="flex scroll-my-40 items-center gap-3"
    >
      {call.isSuccess && (
        <Badge dot tone="success">
          {t("Success")}
        </Badge>
      )}
      {call.data?.cost_cents ? (
        <span className="text-muted">{t("Charged {price}", { price: formatCents(call.data.cost_cents) })}</span>
      ) : null}
      {seesLog && typeof logId === "string" && <TextLink href={`/logs?peek=${logId}`}>{t("View in the log")}</TextLink>}
    </div>
  );

  return (
    <div className="grid items-start gap-x-8 gap-y-4 *:min-w-0 lg:grid-cols-2">
      <div className="col-span-full empty:hidden">
        <ConnectionPicker tool={name} value={account} onChange={setAccount} />
      </div>
      <ArgumentForm schema={schema} pending={call.isPending} error={call.error} onRun={run} />
      <Section title={t("Result")} action={outcome}>
        {(call.isIdle || call.isPending) && (
          <p role="status" className="rounded-lg border p-4 text-muted">
            {call.isPending
              ? t("Running…")
              : t("This is a real call. It runs as you, under your rules, and is logged.")}
          </p>
        )}
        {call.isSuccess && (
          <>
            <CallResult answer={call.data} />
            {nextStep?.(args)}
          </>
        )}
        {failure && failure.code !== "CONFIRMATION_REQUIRED" && (
          <>
            <CallFailure failure={failure} onResume={resume} />
            {Object.keys(details).length > 0 && (
              <Disclosure summary={t("Details")}>
                <JsonBlock value={details} label={t("error's details")} />
              </Disclosure>
            )}
          </>
        )}
      </Section>
      {failure?.code === "CONFIRMATION_REQUIRED" && typeof confirm_token === "string" && (
        <ConfirmDialog
          title={t("Run {name}?", { name })}
          consequence={
            call.variables?.confirm_token
              ? t("That confirmation no longer held, and nothing ran. These are the arguments now.")
              : t("It changes something, so it needs your confirmation. These arguments will be sent.")
          }
          confirmLabel={t("Confirm and run")}
          destructive={false}
          wide
          pending={false}
          onConfirm={resume}
          onClose={call.reset}
        >
          {typeof details.connected_as === "string" && (
            <p>{t("It runs as {account}.", { account: details.connected_as })}</p>
          )}
          {typeof details.cost_cents === "number" && (
            <p>{t("It costs {price} of your credits.", { price: formatCents(details.cost_cents) })}</p>
          )}
          <JsonBlock value={details.arguments} label={t("arguments")} />
        </ConfirmDialog>
      )}
    </div>
  );
}
