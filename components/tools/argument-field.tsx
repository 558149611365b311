"use client";

import type { ChangeEvent, KeyboardEvent } from "react";
import { summaryOf } from "@/components/services/service-labels";
import { Field } from "@/components/ui/field";
import { Input, Select, Textarea } from "@/components/ui/input";
import { stringifyJson } from "@/server/platform/json";
import { choicesOf, controlOf } from "./argument-texts";
import type { Property } from "./schema-shape";

interface ArgumentFieldProps {
  field: Property;
  text: string;
  error: string | undefined;
  onChange: (text: string) => void;
}

/** Text may have several lines, which a plain input would join. Enter still submits; Shift+Enter starts a line. */
function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

export function ArgumentField({ field: { name, isRequired, shape }, text, error, onChange }: ArgumentFieldProps) {
  const control = controlOf(shape);
  const fallback = shape.keyword("default");
  const placeholder = fallback === undefined ? undefined : `Default: ${stringifyJson(fallback)}`;
  const shared = { value: text, onChange: (event: ChangeEvent<{ value: string }>) => onChange(event.target.value) };
  const hint = [control === "json" && `JSON: ${shape.typeLabel}.`, summaryOf(shape)].filter(Boolean).join(" ");
  return (
    <Field label={name} optional={!isRequired} hint={hint || undefined} error={error}>
      {control === "choice" && (
        <Select {...shared}>
          <option value="">{placeholder ?? "Not set"}</option>
          {choicesOf(shape).map((choice, index) => (
            <option key={index} value={stringifyJson(choice)}>
              {typeof choice === "string" && choice ? choice : stringifyJson(choice)}
            </option>
          ))}
        </Select>
      )}
      {control === "number" && (
        <Input {...shared} placeholder={placeholder ?? shape.typeLabel} className="font-mono text-xs" />
      )}
      {(control === "text" || control === "json") && (
        <Textarea
          {...shared}
          rows={1}
          placeholder={placeholder}
          onKeyDown={control === "text" ? submitOnEnter : undefined}
          className="field-sizing-content max-h-64 resize-none"
        />
      )}
    </Field>
  );
}
