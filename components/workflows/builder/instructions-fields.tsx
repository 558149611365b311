"use client";

import { Plus } from "lucide-react";
import { useT } from "@/components/i18n/use-t";
import { useRunnableToolSource } from "@/components/pickers/option-sources";
import { Picker } from "@/components/pickers/picker";
import { Chip } from "@/components/pickers/picker-fields";
import { Field, FieldGroup } from "@/components/ui/field";
import { Textarea } from "@/components/ui/input";
import { ModelNotice } from "../model-notice";
import { problemAt } from "./refusal";
import type { PartProps } from "./step-list";

export function InstructionsFields({ draft, refusal, onChange }: PartProps) {
  const t = useT();
  const { allowedTools } = draft;
  const allow = (names: string[]) => onChange({ ...draft, allowedTools: names });
  return (
    <div className="flex flex-col gap-4">
      <ModelNotice />
      <Field
        label={t("What the model should do")}
        hint={t(
          "It gets each run's inputs, calls tools for at most 15 rounds, and its last answer is the run's output.",
        )}
        error={problemAt(refusal, draft, "instructions")}
      >
        <Textarea
          spellCheck
          value={draft.instructions}
          onChange={({ target }) => onChange({ ...draft, instructions: target.value })}
          className="field-sizing-content max-h-[60vh] min-h-48"
        />
      </Field>
      <FieldGroup legend={t("Allowed tools")} error={problemAt(refusal, draft, "allowed_tools")}>
        <div className="flex flex-wrap gap-2">
          {allowedTools.map((name, index) => (
            <Chip key={index} name={name} onRemove={() => allow(allowedTools.toSpliced(index, 1))} />
          ))}
          <Picker
            wide
            icon={Plus}
            source={useRunnableToolSource(allowedTools)}
            onPick={({ id }) => allow([...allowedTools, id])}
          >
            {t("Allow a tool")}
          </Picker>
        </div>
        <p className="text-xs text-muted">{t("A call of any other tool is refused. Your rules apply to each call.")}</p>
      </FieldGroup>
    </div>
  );
}
