"use client";

import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ArrowDown, ArrowUp, Braces, ChevronRight, FlaskConical, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { SearchPopover } from "@/components/pickers/picker";
import { EffectBadge, summaryOf } from "@/components/services/service-labels";
import { ConnectionPicker } from "@/components/tools/connection-picker";
import { ArgumentEditor } from "@/components/tools/argument-editor";
import type { Wiring } from "@/components/tools/argument-field";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { JsonBlock } from "@/components/ui/code-block";
import { Disclosure } from "@/components/ui/disclosure";
import { GrowingInput } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Skeleton } from "@/components/ui/skeleton";
import type { JsonObject } from "@/server/platform/json";
import { StepNumber } from "../workflow-labels";
import { maxOpenSteps } from "../workflow-params";
import { readFallback, type Draft, type StepDraft } from "./draft";
import { referenceSource } from "./reference-source";
import type { StepProblems } from "./refusal";
import { looksLikeReference } from "./rewire";
import { TryStepDialog } from "./try-step-dialog";
import type { Samples } from "./use-samples";

interface StepProps {
  draft: Draft;
  step: StepDraft;
  number: number;
  problems: StepProblems;
  samples: Samples;
  onChange: (change: Partial<StepDraft>) => void;
}

interface StepCardProps extends StepProps {
  isNew: boolean;
  onMove: (by: -1 | 1) => void;
  onRemove: () => void;
}

const anyArguments: JsonObject = {};

/** Its form has yet to load, and needs the room below. */
function takeFocus(element: HTMLElement | null): void {
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block: "center" });
}

export function StepCard({ isNew, onMove, onRemove, ...props }: StepCardProps) {
  const t = useT();
  const { draft, step, number, problems } = props;
  const [isOpen, setOpen] = useState(isNew || draft.steps.length <= maxOpenSteps);
  const [shownCount, setShownCount] = useState(0);
  if (problems.count !== shownCount) {
    setShownCount(problems.count);
    if (problems.count > shownCount) setOpen(true);
  }
  const tool = useQuery(useTRPC().describe_tool.queryOptions({ tool_name: step.toolName }, { enabled: isOpen }));
  const mover = (by: -1 | 1, isAtEnd: boolean) => ({
    "aria-disabled": isAtEnd,
    onClick: isAtEnd ? undefined : () => onMove(by),
  });
  return (
    <li
      aria-label={t("Step {number}", { number })}
      className={clsx("rounded-lg border", problems.count > 0 && "border-danger")}
    >
      <div className="flex min-h-11 items-center gap-1 pr-1.5 pl-2">
        <button
          ref={isNew ? takeFocus : undefined}
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          className="flex min-w-0 flex-1 items-center gap-2 rounded-md py-1.5 text-left"
        >
          <ChevronRight className={clsx("size-4 shrink-0 text-muted", isOpen && "rotate-90")} />
          <StepNumber number={number} />
          <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2">
            <code className="text-xs font-medium wrap-anywhere">{step.toolName}</code>
            {tool.data && <EffectBadge effect={tool.data.effect} />}
            {problems.count > 0 && (
              <span data-problems className="flex">
                <Badge tone="danger">
                  {t("{count, plural, one {# problem} other {# problems}}", { count: problems.count })}
                </Badge>
              </span>
            )}
            {!isOpen && <span className="truncate text-muted">{step.description}</span>}
          </span>
        </button>
        <IconButton icon={ArrowUp} label={t("Move up")} {...mover(-1, number === 1)} />
        <IconButton icon={ArrowDown} label={t("Move down")} {...mover(1, number === draft.steps.length)} />
        <IconButton icon={Trash2} label={t("Remove step")} onClick={onRemove} />
      </div>
      {isOpen && (
        <div className="flex flex-col gap-4 border-t p-4">
          {(problems.step ?? tool.error) && (
            <Notice tone="danger">{problems.step ?? failureMessageOf(tool.error)}</Notice>
          )}
          {tool.isPending ? (
            <Skeleton />
          ) : (
            <StepForm
              {...props}
              schema={tool.data?.inputSchema ?? anyArguments}
              summary={tool.data && summaryOf(tool.data)}
              canTry={tool.data?.effect === "read"}
            />
          )}
        </div>
      )}
    </li>
  );
}

function StepForm(props: StepProps & { schema: JsonObject; summary: ReactNode; canTry: boolean }) {
  const t = useT();
  const { draft, step, number, problems, samples, schema, summary, canTry, onChange } = props;
  const [isTrying, setTrying] = useState(false);
  const [tries, setTries] = useState(0);
  const earlier = draft.steps.slice(0, number - 1).map((one) => ({ ...one, sample: samples.resultOf(one) }));
  const sample = samples.resultOf(step);
  const wiring: Wiring = {
    isReference: looksLikeReference,
    picker: (label, onPick) => (
      <SearchPopover wide source={referenceSource(t, draft.inputs, earlier)} onPick={({ id }) => onPick(id)}>
        <IconButton icon={Braces} label={t("Pick a value for {label}", { label })} className="mt-0.5" />
      </SearchPopover>
    ),
  };
  const defaults = draft.inputs.flatMap((input) => {
    const { value } = readFallback(input);
    return value === undefined ? [] : [[input.wiredName, value] as const];
  });
  return (
    <>
      <ArgumentEditor
        schema={schema}
        draft={step.args}
        problems={problems.args}
        wiring={wiring}
        onChange={(args) => onChange({ args })}
      >
        {(viewSwitch, fields) => (
          <>
            <div className="flex items-start justify-between gap-4">
              <p className="min-w-0 pt-1 wrap-anywhere text-muted">{summary}</p>
              {viewSwitch}
            </div>
            {fields}
          </>
        )}
      </ArgumentEditor>
      {schema !== anyArguments && (
        <ConnectionPicker
          tool={step.toolName}
          value={step.connectionId}
          error={problems.connection}
          onChange={(connectionId) => onChange({ connectionId })}
        />
      )}
      <div className="flex gap-2">
        <GrowingInput
          aria-label={t("Note")}
          placeholder={t("A note on why this step is here")}
          spellCheck
          value={step.description}
          onChange={({ target }) => onChange({ description: target.value })}
        />
        {canTry && (
          <Button icon={FlaskConical} onClick={() => setTrying(true)}>
            {t("Try")}
          </Button>
        )}
      </div>
      {sample !== undefined && (
        <Disclosure summary={t("Its latest result")} opensFor={tries > 0 ? String(tries) : undefined}>
          <JsonBlock value={sample} label={t("result of step {step}", { step: number })} />
        </Disclosure>
      )}
      {isTrying && (
        <TryStepDialog
          step={step}
          schema={schema}
          sources={{
            inputs: { ...Object.fromEntries(defaults), ...samples.inputs },
            results: earlier.map((one) => one.sample),
          }}
          onResult={(result) => {
            samples.keep(step, result);
            setTries(tries + 1);
          }}
          onClose={() => setTrying(false)}
        />
      )}
    </>
  );
}
