"use client";

import { useMutation } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import { useState } from "react";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { EmptyState } from "@/components/ui/empty-state";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Toolbar } from "@/components/ui/page";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { RelativeTime } from "@/components/ui/time";
import { ModelDialog, providerKinds, whatIsSent, type SavedModel } from "./model-dialog";
import { useWhyNotSet } from "./use-why-not-set";

export function ModelSettings({ model }: { model: SavedModel | null }) {
  const t = useT();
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
            title={t("No model is set")}
            action={
              <Button variant="primary" disabledReason={whyNot} onClick={() => setDialog("edit")}>
                {t("Set a model")}
              </Button>
            }
          >
            {t(
              "Give an OpenAI-compatible or Anthropic endpoint and its key. Until then, the AI tools and instructions mode don't run.",
            )}
          </EmptyState>
        </div>
      )}
      {dialog === "edit" && <ModelDialog saved={model} onClose={close} />}
      {dialog === "remove" && <RemoveDialog onClose={close} />}
    </>
  );
}

function SavedModelCard({ model, onOpen }: { model: SavedModel; onOpen: (dialog: "edit" | "remove") => void }) {
  const t = useT();
  const test = useMutation(useTRPC().test_ai_model.mutationOptions());
  const failure = failureMessageOf(test.error);
  const whyNot = useWhyNotSet();
  return (
    <SettingList>
      <SettingRow title={t("The model")} description={t(whatIsSent)}>
        <Toolbar>
          <Button pending={test.isPending} onClick={() => test.mutate({})}>
            {t("Test")}
          </Button>
          <Button disabledReason={whyNot} onClick={() => onOpen("edit")}>
            {t("Edit")}
          </Button>
          <Button variant="caution" onClick={() => onOpen("remove")}>
            {t("Remove")}
          </Button>
        </Toolbar>
      </SettingRow>
      <div className="flex flex-col gap-4 p-4">
        {test.data && (
          <Notice tone="info">
            {t("It answered in {durationMs} ms.", { durationMs: t.number(test.data.duration_ms) })}
          </Notice>
        )}
        {failure && (
          <Notice tone="danger" title={t("The model failed its test")}>
            {failure}
          </Notice>
        )}
        <Facts>
          <Fact label={t("Model")}>{model.model}</Fact>
          <Fact label="API">{t(providerKinds[model.provider].label)}</Fact>
          <Fact label={t("Address")}>{model.url}</Fact>
          <Fact label={t("API key")}>{model.has_api_key ? t("Stored") : t("None")}</Fact>
          <Fact label={t("Longest answer")}>
            {model.max_output_tokens
              ? t("{count, plural, one {# token} other {# tokens}}", { count: model.max_output_tokens })
              : t("The model's default")}
          </Fact>
          <Fact label={t("Saved|time")}>
            <RelativeTime at={model.saved_at} />
          </Fact>
        </Facts>
      </div>
    </SettingList>
  );
}

function RemoveDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const remove = useMutation(useTRPC().delete_ai_model.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={t("Remove the model?")}
      consequence={t(
        "Its key is deleted. The AI tools and instructions workflows, scheduled ones too, fail until another is set.",
      )}
      confirmLabel={t("Remove")}
      pending={remove.isPending}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({})}
      onClose={onClose}
    />
  );
}
