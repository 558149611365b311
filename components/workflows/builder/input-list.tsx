"use client";

import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { useT } from "@/components/i18n/use-t";
import { Button, IconButton } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { Disclosure } from "@/components/ui/disclosure";
import { Field } from "@/components/ui/field";
import { GrowingInput, Input, Select } from "@/components/ui/input";
import { Section } from "@/components/ui/page";
import { inputTypes } from "@/server/core/workflows/workflow";
import { fallbackText, readFallback, undeclaredInputs, withNewInput, withRenamesWired, type InputDraft } from "./draft";
import { inputProblemAt, type Refusal } from "./refusal";
import type { PartProps } from "./step-list";

export function InputList({ draft, refusal, onChange }: PartProps) {
  const t = useT();
  const { inputs } = draft;
  const [newKey, setNewKey] = useState<number>();
  function add(name?: string) {
    setNewKey(draft.nextKey);
    onChange(withNewInput(draft, name));
  }
  return (
    <Section
      title={t("Inputs")}
      action={
        <Button variant="ghost" icon={Plus} onClick={() => add()}>
          {t("Add an input")}
        </Button>
      }
    >
      {inputs.length === 0 && (
        <p className="text-muted">{t("What differs from run to run, such as a customer or a date.")}</p>
      )}
      {inputs.map((input, index) => (
        <InputCard
          key={input.key}
          input={input}
          number={index + 1}
          isNew={input.key === newKey}
          refusal={refusal}
          onChange={(change) => onChange({ ...draft, inputs: inputs.with(index, { ...input, ...change }) })}
          onRenamed={() => onChange(withRenamesWired(draft))}
          onRemove={() => onChange({ ...draft, inputs: inputs.toSpliced(index, 1) })}
        />
      ))}
      {undeclaredInputs(draft).map((name) => (
        <p key={name} className="flex items-center gap-2 rounded-lg border border-dashed py-1 pr-1 pl-3 text-muted">
          <span className="min-w-0 flex-1 wrap-anywhere">
            {t.rich("A step also needs {input}", { input: <code className="text-xs">{name}</code> })}
          </span>
          <Button variant="ghost" aria-label={t("Declare {name}", { name })} onClick={() => add(name)}>
            {t("Declare")}
          </Button>
        </p>
      ))}
    </Section>
  );
}

interface InputCardProps {
  input: InputDraft;
  number: number;
  isNew: boolean;
  refusal: Refusal | undefined;
  onChange: (change: Partial<InputDraft>) => void;
  onRenamed: () => void;
  onRemove: () => void;
}

function InputCard({ input, number, isNew, refusal, onChange, onRenamed, onRemove }: InputCardProps) {
  const t = useT();
  const fallback = readFallback(input);
  const problems = {
    name: inputProblemAt(refusal, input, "name"),
    description: inputProblemAt(refusal, input, "description"),
    default: refusal && fallback.problem ? t(fallback.problem) : inputProblemAt(refusal, input, "default"),
  };
  const summary = fallback.value !== undefined ? t("Has a default") : input.required ? t("Required") : t("Optional");
  return (
    <div
      role="group"
      aria-label={t("Input {number}", { number })}
      className="flex flex-col gap-2 rounded-lg border p-3"
    >
      <div className="grid grid-cols-[minmax(0,1fr)_6rem_auto] items-start gap-x-1.5">
        <Field label={t("Name")} error={problems.name}>
          <Input
            autoFocus={isNew}
            value={input.name}
            onChange={({ target }) => onChange({ name: target.value })}
            onBlur={onRenamed}
            className="font-mono text-xs"
          />
        </Field>
        <Field label={t("Type|of a value")}>
          <Select
            value={input.type ?? "any"}
            onChange={({ target }) =>
              onChange({
                type: inputTypes.find((type) => type === target.value),
                fallback: { text: fallbackText(input) },
              })
            }
          >
            {inputTypes.map((type) => (
              <option key={type}>{type}</option>
            ))}
            <option value="any">{t("any|type")}</option>
          </Select>
        </Field>
        <IconButton icon={Trash2} label={t("Remove input")} className="mt-7 -mr-1.5" onClick={onRemove} />
      </div>
      <Disclosure summary={summary} opensFor={problems.description ?? problems.default}>
        <Field label={t("Description")} optional error={problems.description}>
          <GrowingInput
            spellCheck
            value={input.description}
            onChange={({ target }) => onChange({ description: target.value })}
          />
        </Field>
        <Field label={t("Default|value")} optional error={problems.default}>
          <GrowingInput
            value={fallbackText(input)}
            onChange={({ target }) => onChange({ fallback: { text: target.value } })}
            className="font-mono text-xs"
          />
        </Field>
        {fallback.value === undefined && (
          <Choice
            type="checkbox"
            label={t("Every run must give it")}
            checked={input.required}
            onChange={({ target }) => onChange({ required: target.checked })}
          />
        )}
      </Disclosure>
    </div>
  );
}
