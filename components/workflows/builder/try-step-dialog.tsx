"use client";

import { useMutation } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { ArgumentDialog } from "@/components/tools/argument-dialog";
import { resolveArguments, type Sources } from "@/server/core/workflows/wiring/resolve";
import type { Json, JsonObject } from "@/server/platform/json";
import { readArguments, type StepDraft } from "./draft";

interface TryStepDialogProps {
  step: StepDraft;
  schema: JsonObject;
  sources: Sources;
  onResult: (result: Json) => void;
  onClose: () => void;
}

/** An argument whose reference has no value yet is left for the person to fill in. */
function resolvable(args: JsonObject, sources: Sources): JsonObject {
  const entries = Object.entries(args).flatMap(([name, value]) => {
    try {
      return Object.entries(resolveArguments({ [name]: value }, sources));
    } catch {
      return [];
    }
  });
  return Object.fromEntries(entries);
}

export function TryStepDialog({ step, schema, sources, onResult, onClose }: TryStepDialogProps) {
  const t = useT();
  const call = useMutation(
    useTRPC().execute_tool.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess({ result }) {
        onResult(result ?? null);
        onClose();
      },
    }),
  );
  return (
    <ArgumentDialog
      title={t("Try {toolName}", { toolName: step.toolName })}
      description={t("A real call, as you. Later steps can then pick from its result. What you type here isn't saved.")}
      submitLabel={t("Run the step")}
      schema={schema}
      initial={resolvable(readArguments(step).args ?? {}, sources)}
      pending={call.isPending}
      error={call.error}
      onSubmit={(args) =>
        call.mutate({ tool_name: step.toolName, arguments: args, connection_id: step.connectionId || undefined })
      }
      onClose={onClose}
    />
  );
}
