"use client";

import { useState, type ChangeEvent, type KeyboardEvent, type ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { summaryOf } from "@/components/services/service-labels";
import { Field } from "@/components/ui/field";
import { Input, Select, Textarea } from "@/components/ui/input";
import { stringifyJson } from "@/server/platform/json";
import { asJsonAt, choicesOf, controlOf, type IsReference } from "./argument-texts";
import type { Property } from "./schema-shape";

/** Lets fields stand for values that aren't known yet. */
export interface Wiring {
  isReference: IsReference;
  picker: (label: string, onPick: (reference: string) => void) => ReactNode;
}

interface TextProps {
  text: string;
  error: string | undefined;
  wiring: Wiring | undefined;
  onChange: (text: string) => void;
}

/** Text may have several lines, which a plain input would join. Enter still submits; Shift+Enter starts a line. */
function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  const { form } = event.currentTarget;
  if (!form || event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
}

export function ArgumentField({ field: { name, isRequired, shape }, ...props }: TextProps & { field: Property }) {
  const t = useT();
  const { text, error, wiring, onChange } = props;
  const control = controlOf(shape);
  const fallback = shape.keyword("default");
  const placeholder = fallback === undefined ? undefined : t("Default: {value}", { value: stringifyJson(fallback) });
  const shared = { value: text, onChange: (event: ChangeEvent<{ value: string }>) => onChange(event.target.value) };
  const hint = [control === "json" && t("JSON: {type}.", { type: shape.describeType(t) }), summaryOf(shape)]
    .filter(Boolean)
    .join(" ");
  return (
    <Field label={name} optional={!isRequired} hint={hint || undefined} error={error}>
      {control === "text" || control === "json" ? (
        <TextBox {...props} label={name} holds={control} placeholder={placeholder} />
      ) : (
        <Beside picker={wiring?.picker(name, onChange)}>
          {control === "choice" ? (
            <Select {...shared} className="min-w-0 flex-1">
              <option value="">{placeholder ?? t("Not set")}</option>
              {wiring?.isReference(text) && <option>{text}</option>}
              {choicesOf(shape).map((choice, index) => (
                <option key={index} value={stringifyJson(choice)}>
                  {typeof choice === "string" && choice ? choice : stringifyJson(choice)}
                </option>
              ))}
            </Select>
          ) : (
            <Input {...shared} placeholder={placeholder ?? shape.describeType(t)} className="font-mono text-xs" />
          )}
        </Beside>
      )}
    </Field>
  );
}

export function JsonField({ label, ...props }: TextProps & { label: string }) {
  const t = useT();
  return (
    <Field label={label} error={props.error}>
      <TextBox {...props} label={t("the JSON")} holds="document" />
    </Field>
  );
}

interface TextBoxProps extends TextProps {
  label: string;
  holds: "text" | "json" | "document";
  placeholder?: string;
}

function TextBox({ label, holds, placeholder, text, wiring, onChange }: TextBoxProps) {
  const [[start, end], setSelection] = useState<[number, number]>([Infinity, Infinity]);

  function withReference(reference: string): string {
    // Whoever picks again means another value, not both.
    if (text.trim() === "" || wiring?.isReference(text.trim())) return reference;
    const before = text.slice(0, start);
    return before + (holds === "text" ? reference : asJsonAt(before, reference)) + text.slice(end);
  }

  function insert(reference: string) {
    const next = withReference(reference);
    const after = next.length - text.slice(end).length;
    setSelection([after, after]);
    onChange(next);
  }

  return (
    <Beside picker={wiring?.picker(label, insert)}>
      <Textarea
        onBlur={({ target }) => setSelection([target.selectionStart, target.selectionEnd])}
        rows={holds === "document" ? 12 : 1}
        value={text}
        placeholder={placeholder}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={holds === "text" ? submitOnEnter : undefined}
        className={holds === "document" ? undefined : "field-sizing-content max-h-64 resize-none"}
      />
    </Beside>
  );
}

function Beside({ picker, children }: { picker: ReactNode; children: ReactNode }) {
  return (
    <div className="flex items-start gap-1">
      {children}
      {picker}
    </div>
  );
}
