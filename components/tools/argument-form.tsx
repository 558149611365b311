"use client";

import { Play } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Section } from "@/components/ui/page";
import type { JsonObject } from "@/server/platform/json";
import { ArgumentEditor, refusedArguments } from "./argument-editor";
import { draftOf, readDraft, type ArgumentProblems } from "./argument-texts";
import { SchemaShape } from "./schema-shape";

interface ArgumentFormProps {
  schema: JsonObject;
  pending: boolean;
  /** The last call's. */
  error: unknown;
  onEdit: () => void;
  onRun: (args: JsonObject) => void;
}

export function ArgumentForm({ schema, pending, error, onEdit, onRun }: ArgumentFormProps) {
  const [draft, setDraft] = useState(draftOf);
  const [unreadable, setUnreadable] = useState<ArgumentProblems>();
  const names = new SchemaShape(schema).properties.map(({ name }) => name);

  function run() {
    const { args, problems } = readDraft(draft);
    setUnreadable(problems);
    if (args && !pending) onRun(args);
  }

  return (
    <ArgumentEditor
      schema={schema}
      draft={draft}
      // The rest of a failure is the result's to tell.
      problems={unreadable ?? { fields: refusedArguments(error, names).fields }}
      onChange={(next) => {
        setDraft(next);
        setUnreadable(undefined);
        onEdit();
      }}
    >
      {(viewSwitch, fields) => (
        <Section title="Arguments" action={viewSwitch}>
          <Form onSubmit={run}>
            {fields}
            <Button type="submit" variant="primary" icon={Play} pending={pending} className="self-start">
              Run
            </Button>
          </Form>
        </Section>
      )}
    </ArgumentEditor>
  );
}
