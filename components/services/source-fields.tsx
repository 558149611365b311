"use client";

import { useState } from "react";
import { Choice } from "@/components/ui/choice";
import { Field, FieldGroup } from "@/components/ui/field";
import { FormRow, type FormValues } from "@/components/ui/form";
import { FileInput, Input, Textarea } from "@/components/ui/input";
import { Segmented } from "@/components/ui/segmented";
import { kindLabels } from "./service-labels";

interface SourceFieldsProps {
  errors: { url?: string; spec?: string; spec_url?: string };
}

/** Where a new service's tools are read from. */
export function SourceFields({ errors }: SourceFieldsProps) {
  const [isMcp, setMcp] = useState(true);
  return (
    <>
      <FieldGroup legend="Kind">
        <FormRow>
          <Choice
            card
            type="radio"
            name="kind"
            value="mcp"
            checked={isMcp}
            onChange={() => setMcp(true)}
            label={kindLabels.mcp}
            hint="A remote server, over HTTP."
          />
          <Choice
            card
            type="radio"
            name="kind"
            value="openapi"
            checked={!isMcp}
            onChange={() => setMcp(false)}
            label={kindLabels.openapi}
            hint="Each operation becomes a tool."
          />
        </FormRow>
      </FieldGroup>
      {isMcp ? (
        <Field label="Server URL" error={errors.url}>
          <Input name="url" inputMode="url" placeholder="https://mcp.example.com/mcp" required />
        </Field>
      ) : (
        <OpenApiFields errors={errors} />
      )}
    </>
  );
}

const documentSources = [
  { value: "url", label: "From a URL" },
  { value: "text", label: "Paste" },
  { value: "file", label: "Upload" },
] as const;

function OpenApiFields({ errors }: SourceFieldsProps) {
  const [source, setSource] = useState<(typeof documentSources)[number]["value"]>("url");
  return (
    <>
      <Segmented label="Where the document is" value={source} options={documentSources} onChange={setSource} />
      {source === "url" && (
        <Field label="Document URL" error={errors.spec_url}>
          <Input name="spec_url" inputMode="url" placeholder="https://api.example.com/openapi.json" required />
        </Field>
      )}
      {source === "text" && (
        <Field label="Document text" hint="JSON or YAML." error={errors.spec}>
          <Textarea name="spec" rows={6} required />
        </Field>
      )}
      {source === "file" && (
        <Field label="Document file" hint="JSON or YAML." error={errors.spec}>
          <FileInput name="spec_file" accept=".json,.yaml,.yml" required />
        </Field>
      )}
      <Field label="Base URL" optional hint="In place of the one in the document." error={errors.url}>
        <Input name="url" inputMode="url" />
      </Field>
    </>
  );
}

export async function readSource(values: FormValues) {
  return {
    kind: values.text("kind") === "mcp" ? ("mcp" as const) : ("openapi" as const),
    url: values.optionalText("url"),
    spec_url: values.optionalText("spec_url"),
    spec: (await values.file("spec_file")?.text()) ?? (values.raw("spec") || undefined),
  };
}
