"use client";

import { Play } from "lucide-react";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Section } from "@/components/ui/page";
import type { JsonObject } from "@/server/platform/json";
import { ArgumentEditor } from "./argument-editor";
import { useArguments } from "./use-arguments";

interface ArgumentFormProps {
  schema: JsonObject;
  pending: boolean;
  /** The last call's. */
  error: unknown;
  onRun: (args: JsonObject) => void;
}

export function ArgumentForm({ schema, pending, error, onRun }: ArgumentFormProps) {
  const t = useT();
  const { editor, read } = useArguments({ schema, error });

  function run() {
    const args = read();
    if (args && !pending) onRun(args);
  }

  return (
    <ArgumentEditor {...editor}>
      {(viewSwitch, fields) => (
        <Section title={t("Arguments")} action={viewSwitch}>
          <Form onSubmit={run}>
            {fields}
            <Button type="submit" variant="primary" icon={Play} pending={pending} className="self-start">
              {t("Run")}
            </Button>
          </Form>
        </Section>
      )}
    </ArgumentEditor>
  );
}
