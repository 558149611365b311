"use client";

import { useEffect, useEffectEvent, useRef, type ReactNode } from "react";
import { CodeEditor } from "@/components/editor/code-editor";
import { isSaveKey, saveKeyName } from "@/components/editor/save-key";
import { UnsavedWorkGuard } from "@/components/editor/unsaved-work";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { formOrJson } from "@/components/tools/argument-editor";
import { Button, ButtonLink } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Input, Textarea } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Page, Section } from "@/components/ui/page";
import { Segmented } from "@/components/ui/segmented";
import { workflowHref, type Workflow } from "../workflow-params";
import { Conflict } from "./conflict";
import type { Definition } from "./draft";
import { InputList } from "./input-list";
import { InstructionsFields } from "./instructions-fields";
import { otherProblems, problemAt, sentenceOf } from "./refusal";
import { StepList, type PartProps } from "./step-list";
import { useBuilder } from "./use-builder";
import { useSamples } from "./use-samples";

const modes = (t: Translate) =>
  [
    { value: "template", label: t("Fixed steps") },
    { value: "instructions", label: t("A model decides") },
  ] as const;

interface BuilderProps {
  saved?: Workflow;
  /** What a new one starts from. */
  start?: Definition;
  /** What to know about that start. */
  children?: ReactNode;
}

export function Builder({ saved, start, children }: BuilderProps) {
  const t = useT();
  const { draft, setDraft, json, refusal, conflict, submit, ...builder } = useBuilder(saved, start);
  const samples = useSamples(saved?.workflow_id);
  const part = { draft, refusal, onChange: setDraft };
  const backHref = saved ? workflowHref(saved.workflow_id) : "/workflows";

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (!isSaveKey(event)) return;
    event.preventDefault();
    submit();
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  const fields = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // The first problem may be screens away from the button.
    if (refusal) fields.current?.querySelector("[role=alert], [data-problems]")?.scrollIntoView({ block: "center" });
  }, [refusal]);

  const problem = json ? (json.problem ?? refusal?.issues.map(sentenceOf).join(" ")) : otherProblems(refusal);
  return (
    <Page
      title={saved ? t("Edit") : t("New workflow")}
      parent={{ href: backHref, label: saved?.name ?? t("Workflows") }}
      actions={
        <Segmented
          label={t("Edit the workflow as")}
          value={json ? "json" : "form"}
          options={formOrJson(t)}
          onChange={builder.switchView}
        />
      }
    >
      {conflict && <Conflict {...conflict} />}
      {saved && <ScheduleNotice workflow={saved} />}
      {children}
      {/* The margin keeps a focused field clear of the bar below. */}
      <div ref={fields} className="flex flex-col gap-4 **:scroll-mb-20">
        {problem && <Notice tone="danger">{problem}</Notice>}
        {json ? (
          <CodeEditor
            label={t("The workflow as JSON")}
            fileName="workflow.json"
            value={json.text}
            onChange={builder.setJsonText}
            className="h-[65vh] overflow-clip rounded-lg border"
          />
        ) : (
          <div className="grid items-start gap-x-8 gap-y-4 *:min-w-0 lg:grid-cols-[19rem_1fr]">
            <div className="flex flex-col gap-4 lg:pt-1.5">
              <Labels {...part} />
              <InputList {...part} />
            </div>
            <Section
              title={draft.mode === "template" ? t("Steps") : t("Instructions")}
              action={
                <Segmented
                  label={t("Mode")}
                  value={draft.mode}
                  options={modes(t)}
                  onChange={(mode) => setDraft({ ...draft, mode })}
                />
              }
            >
              <OtherModeNotice {...part} />
              {draft.mode === "template" ? <StepList {...part} samples={samples} /> : <InstructionsFields {...part} />}
            </Section>
          </div>
        )}
      </div>
      <div className="sticky bottom-0 z-10 flex items-center justify-end gap-2 border-t bg-surface py-3">
        <span role="status" className="mr-auto text-muted">
          {builder.isUnsaved && t("Unsaved changes")}
        </span>
        <ButtonLink href={backHref} prefetch={false}>
          {t("Cancel")}
        </ButtonLink>
        <Button variant="primary" title={saveKeyName} pending={builder.isSaving} onClick={() => submit()}>
          {t("Save workflow")}
        </Button>
      </div>
      {builder.isUnsaved && <UnsavedWorkGuard />}
    </Page>
  );
}

function Labels({ draft, refusal, onChange }: PartProps) {
  const t = useT();
  return (
    <>
      <Field label={t("Workflow name")} error={problemAt(refusal, draft, "name")}>
        <Input value={draft.name} onChange={({ target }) => onChange({ ...draft, name: target.value })} />
      </Field>
      <Field
        label={t("What it does")}
        optional
        hint={t("Agents choose a workflow by this.")}
        error={problemAt(refusal, draft, "description")}
      >
        <Textarea
          rows={2}
          spellCheck
          value={draft.description}
          onChange={({ target }) => onChange({ ...draft, description: target.value })}
          className="field-sizing-content min-h-14 font-sans! text-sm!"
        />
      </Field>
      <Field label={t("Tags")} optional error={problemAt(refusal, draft, "tags")}>
        <Input
          placeholder={t("With commas between")}
          value={draft.tags.join(",")}
          onChange={({ target }) => onChange({ ...draft, tags: target.value.split(/[,、，]/) })}
        />
      </Field>
    </>
  );
}

function OtherModeNotice({ draft: { mode, steps, instructions, allowedTools } }: PartProps) {
  const t = useT();
  const isTemplate = mode === "template";
  if (isTemplate ? !instructions && allowedTools.length === 0 : steps.length === 0) return null;
  return (
    <Notice tone="info">
      {isTemplate
        ? t("Saving in this mode drops the instructions and allowed tools.")
        : t("Saving in this mode drops the {count, plural, one {# fixed step} other {# fixed steps}}.", {
            count: steps.length,
          })}
    </Notice>
  );
}

function ScheduleNotice({ workflow: { schedule_state, schedule, access } }: { workflow: Workflow }) {
  const t = useT();
  if (schedule_state !== "active") return null;
  if (access !== "author")
    return <Notice tone="info">{t("Saving pauses its schedule until its author accepts.")}</Notice>;
  return (
    schedule?.consented && (
      <Notice tone="info">{t("Saving voids your consent to its scheduled runs. You can give it again.")}</Notice>
    )
  );
}
