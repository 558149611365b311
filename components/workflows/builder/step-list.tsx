"use client";

import { Plus, Undo2 } from "lucide-react";
import { useState } from "react";
import { useT } from "@/components/i18n/use-t";
import { useRunnableToolSource } from "@/components/pickers/option-sources";
import { Picker } from "@/components/pickers/picker";
import { Button } from "@/components/ui/button";
import { withNewStep, withStepOrder, type Draft, type StepDraft } from "./draft";
import { problemsOfStep, type Refusal } from "./refusal";
import { StepCard } from "./step-card";
import type { Samples } from "./use-samples";

export interface PartProps {
  draft: Draft;
  refusal: Refusal | undefined;
  onChange: (draft: Draft) => void;
}

const takeFocus = (element: HTMLElement | null) => element?.focus();

export function StepList({ draft, refusal, samples, onChange }: PartProps & { samples: Samples }) {
  const t = useT();
  const { steps } = draft;
  const [newKey, setNewKey] = useState<number>();
  const [removal, setRemoval] = useState<{ step: StepDraft; before: Draft; after: Draft }>();

  function remove(step: StepDraft) {
    const after = withStepOrder(draft, steps.toSpliced(steps.indexOf(step), 1));
    setRemoval({ step, before: draft, after });
    onChange(after);
  }

  const undo = removal?.after === draft && (
    <li key="removed" className="flex items-center gap-2 rounded-lg border border-dashed py-1 pr-1 pl-3 text-muted">
      <span className="min-w-0 flex-1 truncate">
        {t.rich("Removed {tool}", { tool: <code className="text-xs">{removal.step.toolName}</code> })}
      </span>
      <Button
        ref={takeFocus}
        variant="ghost"
        icon={Undo2}
        onClick={() => {
          setNewKey(removal.step.key);
          onChange(removal.before);
        }}
      >
        {t("Undo")}
      </Button>
    </li>
  );
  const cards = steps.map((step, index) => (
    <StepCard
      key={step.key}
      draft={draft}
      step={step}
      number={index + 1}
      problems={problemsOfStep(t, refusal, step, index + 1)}
      samples={samples}
      isNew={step.key === newKey}
      onChange={(change) => onChange({ ...draft, steps: steps.with(index, { ...step, ...change }) })}
      onMove={(by) => onChange(withStepOrder(draft, steps.toSpliced(index, 1).toSpliced(index + by, 0, step)))}
      onRemove={() => remove(step)}
    />
  ));
  return (
    <>
      <ol aria-label={t("Steps")} className="flex flex-col gap-3 empty:hidden">
        {undo ? cards.toSpliced(removal.before.steps.indexOf(removal.step), 0, undo) : cards}
      </ol>
      {steps.length === 0 && (
        <p className="rounded-lg border border-dashed p-4 text-muted">
          {t(
            "Each step calls one tool, in order. Any of its arguments can come from an input or from an earlier result.",
          )}
        </p>
      )}
      <Picker
        wide
        movesFocus
        icon={Plus}
        source={useRunnableToolSource()}
        onPick={({ id }) => {
          setNewKey(draft.nextKey);
          onChange(withNewStep(draft, id));
        }}
      >
        {t("Add a step")}
      </Picker>
    </>
  );
}
