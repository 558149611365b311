"use client";

import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { failureMessageOf, failureOf } from "@/components/api/failure";
import { fileUrl } from "@/components/api/files";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { CodeBlock } from "@/components/ui/code-block";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { Page, Section } from "@/components/ui/page";
import { Prose } from "@/components/ui/prose";
import { FileBox, type GivenFile } from "./file-box";
import { PlanView, summaryOf, Warnings } from "./plan-view";
import { placeholdersIn, SecretFields } from "./secret-fields";

/** A link would show a refusal as a failed download, with no reason. */
async function download(): Promise<void> {
  const reply = await fetch(fileUrl("/configuration"));
  if (!reply.ok) throw Object.assign(new Error(reply.statusText), { data: (await reply.json()) as unknown });
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download: "toolgate.yaml" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function Refusal({ error }: { error: unknown }) {
  const t = useT();
  const { message, details } = failureOf(error);
  const faults = (details.issues ?? []) as { line?: number; path: string; message: string }[];
  if (faults[0]?.line === undefined) return <Notice tone="danger">{message}</Notice>;
  return (
    <Notice tone="danger" title={t("The file can't be applied")}>
      <ul className="mt-1 flex flex-col gap-1.5">
        {faults.map((fault, index) => (
          <li key={index}>
            <span className="font-medium">{t("Line {line}", { line: fault.line ?? "" })}</span>{" "}
            <span className="font-mono text-xs">{fault.path}</span>
            <br />
            <Prose text={fault.message} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}

export function ConfigurationView() {
  const t = useT();
  const trpc = useTRPC();
  const [file, setFile] = useState<GivenFile>({ text: "" });
  const [typed, setTyped] = useState<Record<string, string>>({});
  const [prune, setPrune] = useState(false);
  const [isConfirming, setConfirming] = useState(false);
  const saving = useMutation({ mutationFn: download, meta: { skipRefresh: true } });
  const planning = useMutation(trpc.plan_configuration.mutationOptions({ meta: { skipRefresh: true } }));
  const applying = useMutation(
    trpc.apply_configuration.mutationOptions({
      onSettled() {
        setConfirming(false);
        planning.reset();
      },
    }),
  );
  const names = placeholdersIn(file.text);
  const plan = planning.data;
  const error = planning.error ?? applying.error;
  const steps = (planning.error && failureOf(planning.error).details.steps) as string[] | null | undefined;

  /** A plan holds only for what it was made from. */
  function edited<Value>(set: (value: Value) => void) {
    return (value: Value) => {
      set(value);
      planning.reset();
      applying.reset();
    };
  }

  function showPlan(ask_first: boolean) {
    applying.reset();
    const secrets = Object.fromEntries(Object.entries(typed).filter(([name]) => names.includes(name)));
    planning.mutate({ yaml: file.text, secrets, prune, ask_first });
  }

  return (
    <Page
      title={t("Configuration file")}
      description={t("Services, groups, members, permissions and policies as one YAML file, with no secrets.")}
      actions={
        <Button icon={Download} pending={saving.isPending} onClick={() => saving.mutate()}>
          {t("Download")}
        </Button>
      }
    >
      {saving.isError && <Notice tone="danger">{failureMessageOf(saving.error)}</Notice>}
      <FileBox file={file} onChange={edited(setFile)} />
      {names.length > 0 && <SecretFields names={names} values={typed} onChange={edited(setTyped)} />}
      <Choice
        type="checkbox"
        label={t("Delete what the file leaves out")}
        hint={t("Only in the sections that it has. People and agents are never removed.")}
        checked={prune}
        onChange={({ target }) => edited(setPrune)(target.checked)}
      />
      <Button
        variant={plan ? "secondary" : "primary"}
        className="self-start"
        pending={planning.isPending}
        disabledReason={file.text.trim() ? undefined : t("Paste a file, or choose one.")}
        onClick={() => showPlan(true)}
      >
        {t("Show the plan")}
      </Button>

      {error && !steps && <Refusal error={error} />}
      {steps && (
        <Notice
          tone="warning"
          title={t("To read the tools of this file's services, the plan would have to")}
          action={<Button onClick={() => showPlan(false)}>{t("Trust the file and go on")}</Button>}
        >
          <ul className="mt-1 flex flex-col gap-1.5">
            {steps.map((step) => (
              <li key={step}>
                <Prose text={step} />
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {applying.data && (
        <>
          <Notice tone="info">
            {t("Applied {count, plural, one {# change} other {# changes}}.", { count: applying.data.changes.length })}
          </Notice>
          <Warnings warnings={applying.data.warnings} />
        </>
      )}
      {plan && (
        <Section
          title={t("Plan|of changes")}
          action={
            plan.changes.length > 0 && (
              <Button variant="primary" onClick={() => setConfirming(true)}>
                {t("Apply {count, plural, one {# change} other {# changes}}", { count: plan.changes.length })}
              </Button>
            )
          }
        >
          <PlanView plan={plan} />
        </Section>
      )}
      <Disclosure summary={t("From a terminal or a pipeline")}>
        <CodeBlock label={t("Commands")} code={"toolgate export toolgate.yaml\ntoolgate apply toolgate.yaml"} />
      </Disclosure>

      {plan && isConfirming && (
        <ConfirmDialog
          title={t("Apply this plan?")}
          consequence={`${summaryOf(t, plan)} ${t("All of it takes effect at once, or none of it does.")}`}
          confirmLabel={t("Apply")}
          destructive={plan.changes.some(({ action }) => action === "delete")}
          pending={applying.isPending}
          onConfirm={() => applying.mutate({ ...planning.variables, plan_id: plan.plan_id })}
          onClose={() => setConfirming(false)}
        />
      )}
    </Page>
  );
}
