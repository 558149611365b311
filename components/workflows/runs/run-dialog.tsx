"use client";

import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { ArgumentDialog } from "@/components/tools/argument-dialog";
import { inputSchemaOf } from "../input-schema";
import { runHref, type Workflow } from "../workflow-params";

export function RunDialog({ workflow, onClose }: { workflow: Workflow; onClose: () => void }) {
  const t = useT();
  const router = useRouter();
  const start = useMutation(
    useTRPC().execute_workflow.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess: ({ execution_id }) => router.push(runHref(execution_id)),
    }),
  );
  return (
    <ArgumentDialog
      title={t("Run {name}", { name: workflow.name })}
      description={t(
        "These are real calls. They run as you, under your rules, and a write waits for your confirmation.",
      )}
      submitLabel={t("Start the run")}
      noun="inputs"
      schema={inputSchemaOf(t, workflow)}
      under="inputs."
      pending={start.isPending || start.isSuccess}
      error={start.error}
      onSubmit={(inputs) => start.mutate({ workflow_id: workflow.workflow_id, inputs, wait_seconds: 0 })}
      onClose={onClose}
    />
  );
}
