"use client";

import { useMemo, useState, type ReactNode } from "react";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { Segmented } from "@/components/ui/segmented";
import { stringifyJson, type JsonObject } from "@/server/platform/json";
import { ArgumentField, JsonField, type Wiring } from "./argument-field";
import { readDraft, toTexts, type ArgumentDraft, type ArgumentProblems } from "./argument-texts";
import { SchemaShape, type Property } from "./schema-shape";

export const formOrJson = (t: Translate) =>
  [
    { value: "form", label: t("Form") },
    { value: "json", label: "JSON" },
  ] as const;

const maxUnfoldedFields = 6;

const nounWords = {
  arguments: {
    asJson: msg("Arguments as JSON"),
    none: msg("It declares no arguments."),
    optional: msg("{count, plural, one {# optional argument} other {# optional arguments}}"),
  },
  inputs: {
    asJson: msg("Inputs as JSON"),
    none: msg("It declares no inputs."),
    optional: msg("{count, plural, one {# optional input} other {# optional inputs}}"),
  },
};

interface ArgumentEditorProps {
  schema: JsonObject;
  noun?: keyof typeof nounWords;
  draft: ArgumentDraft;
  problems: ArgumentProblems | undefined;
  wiring?: Wiring;
  onChange: (draft: ArgumentDraft) => void;
  /** Lays out the switch between the form and JSON, and the fields. */
  children: (viewSwitch: ReactNode, fields: ReactNode) => ReactNode;
}

/** A form made from a schema, or the same values as JSON. */
export function ArgumentEditor(props: ArgumentEditorProps) {
  const t = useT();
  const { schema, noun = "arguments", draft, wiring, onChange, children } = props;
  const shape = useMemo(() => new SchemaShape(schema), [schema]);
  const fields = useMemo(() => shape.properties, [shape]);
  const hasOtherForms = shape.alternatives.some(({ properties }) => properties.length > 0);
  const [blocked, setBlocked] = useState<{ draft: ArgumentDraft; problems: ArgumentProblems }>();
  const problems = blocked?.draft === draft ? blocked.problems : props.problems;

  function inOtherView(from: ArgumentDraft): ArgumentDraft | { problems: ArgumentProblems } {
    const read = readDraft(from, wiring?.isReference);
    if (read.problems) return { problems: read.problems(t) };
    if ("texts" in from) return { json: stringifyJson(read.args, 2) };
    const converted = toTexts(fields, read.args, wiring?.isReference);
    return "problem" in converted
      ? { problems: { fields: new Map(), whole: converted.problem(t) } }
      : { fields, ...converted };
  }

  const triesForm = "json" in draft && draft.prefersForm && !(hasOtherForms && fields.length === 0);
  const preferred = triesForm ? inOtherView(draft) : draft;
  const shown = "problems" in preferred ? draft : preferred;

  function switchView(): void {
    const other = inOtherView(shown);
    if ("problems" in other) setBlocked({ draft, ...other });
    else onChange(other);
  }

  const viewSwitch = (
    <Segmented
      label={t("Edit as")}
      value={"json" in shown ? "json" : "form"}
      options={formOrJson(t)}
      onChange={switchView}
    />
  );
  const named = [...(problems?.fields ?? [])];
  const sentenceOf = (some: typeof named) =>
    [problems?.whole, ...some.map(([name, problem]) => `\`${name}\`: ${problem}`)].filter(Boolean).join(" ");
  if ("json" in shown) {
    const error = sentenceOf(named) || undefined;
    return children(
      viewSwitch,
      <JsonField
        label={t(nounWords[noun].asJson)}
        text={shown.json}
        error={error}
        wiring={wiring}
        onChange={(json) => onChange({ json })}
      />,
    );
  }

  const { texts } = shown;
  const problemOf = ({ name }: Property) => problems?.fields.get(name);
  const toField = (field: Property) => (
    <ArgumentField
      key={field.name}
      field={field}
      text={texts.get(field.name) ?? ""}
      error={problemOf(field)}
      wiring={wiring}
      onChange={(text) => onChange({ fields, texts: new Map(texts).set(field.name, text) })}
    />
  );
  const folded = fields.length > maxUnfoldedFields ? fields.filter(({ isRequired }) => !isRequired) : [];
  const withoutField = sentenceOf(named.filter(([name]) => !fields.some((field) => field.name === name)));
  return children(
    viewSwitch,
    <>
      {fields.length === 0 && !hasOtherForms && <p className="text-muted">{t(nounWords[noun].none)}</p>}
      {fields.filter((field) => !folded.includes(field)).map(toField)}
      {folded.length > 0 && (
        <Disclosure
          summary={t(nounWords[noun].optional, { count: folded.length })}
          initiallyOpen={folded.some((field) => texts.get(field.name))}
          opensFor={folded.find(problemOf)?.name}
        >
          {folded.map(toField)}
        </Disclosure>
      )}
      {hasOtherForms && (
        <p className="text-muted">{t("It takes further arguments in several forms. Give those as JSON.")}</p>
      )}
      {withoutField && <Notice tone="danger">{withoutField}</Notice>}
    </>,
  );
}
