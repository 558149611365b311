"use client";

import { Play } from "lucide-react";
import { useMemo, useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Field } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { formatCount } from "@/components/ui/format";
import { Textarea } from "@/components/ui/input";
import { Section } from "@/components/ui/page";
import { Segmented } from "@/components/ui/segmented";
import { stringifyJson, type JsonObject } from "@/server/platform/json";
import { ArgumentField } from "./argument-field";
import { readFields, readJson, toTexts, type ArgumentTexts } from "./argument-texts";
import { SchemaShape, type Property } from "./schema-shape";

const views = [
  { value: "form", label: "Form" },
  { value: "json", label: "JSON" },
] as const;

const maxUnfoldedFields = 6;

interface ArgumentFormProps {
  schema: JsonObject;
  pending: boolean;
  /** The last call's. */
  error: unknown;
  onEdit: () => void;
  onRun: (args: JsonObject) => void;
}

/** It checks only that what is typed can be read. Whether the tool takes it is the pipeline's to say. */
export function ArgumentForm({ schema, pending, error, onEdit, onRun }: ArgumentFormProps) {
  const shape = useMemo(() => new SchemaShape(schema), [schema]);
  const fields = useMemo(() => shape.properties, [shape]);
  const hasOtherForms = shape.alternatives.some(({ properties }) => properties.length > 0);
  const [texts, setTexts] = useState<ArgumentTexts>(new Map());
  const [json, setJson] = useState(hasOtherForms && fields.length === 0 ? "{}" : undefined);
  const [fieldProblems, setFieldProblems] = useState(new Map<string, string>());
  const [jsonProblem, setJsonProblem] = useState<string>();
  const refused = new Map(
    Object.entries(
      formErrorsOf(
        error,
        fields.map(({ name }) => name),
      ).fields,
    ),
  );

  function readArguments(): JsonObject | undefined {
    if (json === undefined) {
      const { args, problems } = readFields(fields, texts);
      setFieldProblems(problems);
      return problems.size === 0 ? args : undefined;
    }
    const read = readJson(json);
    setJsonProblem("problem" in read ? read.problem : undefined);
    return "args" in read ? read.args : undefined;
  }

  function switchView(): void {
    const args = readArguments();
    if (!args) return;
    if (json === undefined) return setJson(stringifyJson(args, 2));
    const converted = toTexts(fields, args);
    if ("problem" in converted) return setJsonProblem(converted.problem);
    setTexts(converted.texts);
    setJson(undefined);
  }

  function run() {
    const args = readArguments();
    if (args && !pending) onRun(args);
  }

  const problemOf = ({ name }: Property) => fieldProblems.get(name) ?? refused.get(name);
  const toField = (field: Property) => (
    <ArgumentField
      key={field.name}
      field={field}
      text={texts.get(field.name) ?? ""}
      error={problemOf(field)}
      onChange={(text) => {
        setTexts(new Map(texts).set(field.name, text));
        onEdit();
      }}
    />
  );
  const folded = fields.length > maxUnfoldedFields ? fields.filter(({ isRequired }) => !isRequired) : [];

  return (
    <Section
      title="Arguments"
      action={
        <Segmented label="Edit as" value={json === undefined ? "form" : "json"} options={views} onChange={switchView} />
      }
    >
      <Form onSubmit={run}>
        {json === undefined ? (
          <>
            {fields.length === 0 && !hasOtherForms && <p className="text-muted">It declares no arguments.</p>}
            {fields.filter((field) => !folded.includes(field)).map(toField)}
            {folded.length > 0 && (
              <Disclosure
                // Opens again to show a problem.
                key={folded.find(problemOf)?.name}
                summary={formatCount(folded.length, "optional argument")}
                initiallyOpen={folded.some((field) => problemOf(field) ?? texts.get(field.name))}
              >
                {folded.map(toField)}
              </Disclosure>
            )}
            {hasOtherForms && (
              <p className="text-muted">It takes further arguments in several forms. Give those as JSON.</p>
            )}
          </>
        ) : (
          <Field label="Arguments as JSON" error={jsonProblem}>
            <Textarea
              rows={12}
              value={json}
              onChange={(event) => {
                setJson(event.target.value);
                onEdit();
              }}
            />
          </Field>
        )}
        <Button type="submit" variant="primary" icon={Play} pending={pending} className="self-start">
          Run
        </Button>
      </Form>
    </Section>
  );
}
