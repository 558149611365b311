"use client";

import { useMutation } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import { useState } from "react";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { EmptyState } from "@/components/ui/empty-state";
import { Fact, Facts } from "@/components/ui/facts";
import { formatCount, formatNumber } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { Toolbar } from "@/components/ui/page";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { RelativeTime } from "@/components/ui/time";
import { ModelDialog, providerKinds, whatIsSent, type SavedModel } from "./model-dialog";
import { useWhyNotSet } from "./use-why-not-set";

export function ModelSettings({ model }: { model: SavedModel | null }) {
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const whyNot = useWhyNotSet();
  const close = () => setDialog(undefined);
  return (
    <>
      {model ? (
        // A test's outcome is about one save.
        <SavedModelCard key={model.saved_at} model={model} onOpen={setDialog} />
      ) : (
        <div className="rounded-lg border">
          <EmptyState
            icon={Sparkles}
            title="No model is set"
            action={
              <Button variant="primary" disabledReason={whyNot} onClick={() => setDialog("edit")}>
                Set a model
              </Button>
            }
          >
            Give an OpenAI-compatible or Anthropic endpoint and its key. Until then, the AI tools and instructions mode
            don't run.
          </EmptyState>
        </div>
      )}
      {dialog === "edit" && <ModelDialog saved={model} onClose={close} />}
      {dialog === "remove" && <RemoveDialog onClose={close} />}
    </>
  );
}

function SavedModelCard({ model, onOpen }: { model: SavedModel; onOpen: (dialog: "edit" | "remove") => void }) {
  const test = useMutation(useTRPC().test_ai_model.mutationOptions());
  const failure = failureMessageOf(test.error);
  const whyNot = useWhyNotSet();
  return (
    <SettingList>
      <SettingRow title="The model" description={whatIsSent}>
        <Toolbar>
          <Button pending={test.isPending} onClick={() => test.mutate({})}>
            Test
          </Button>
          <Button disabledReason={whyNot} onClick={() => onOpen("edit")}>
            Edit
          </Button>
          <Button variant="caution" onClick={() => onOpen("remove")}>
            Remove
          </Button>
        </Toolbar>
      </SettingRow>
      <div className="flex flex-col gap-4 p-4">
        {test.data && <Notice tone="info">{`It answered in ${formatNumber(test.data.duration_ms)} ms.`}</Notice>}
        {failure && (
          <Notice tone="danger" title="The model failed its test">
            {failure}
          </Notice>
        )}
        <Facts>
          <Fact label="Model">{model.model}</Fact>
          <Fact label="API">{providerKinds[model.provider].label}</Fact>
          <Fact label="Address">{model.url}</Fact>
          <Fact label="API key">{model.has_api_key ? "Stored" : "None"}</Fact>
          <Fact label="Longest answer">
            {model.max_output_tokens ? formatCount(model.max_output_tokens, "token") : "The model's default"}
          </Fact>
          <Fact label="Saved">
            <RelativeTime at={model.saved_at} />
          </Fact>
        </Facts>
      </div>
    </SettingList>
  );
}

function RemoveDialog({ onClose }: { onClose: () => void }) {
  const remove = useMutation(useTRPC().delete_ai_model.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title="Remove the model?"
      consequence="Its key is deleted. The AI tools and instructions workflows, scheduled ones too, fail until another is set."
      confirmLabel="Remove"
      pending={remove.isPending}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({})}
      onClose={onClose}
    />
  );
}
