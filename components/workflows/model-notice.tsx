"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";

/** What stands in the way of instructions mode here, if anything does. */
export function ModelNotice() {
  const t = useT();
  const mayManage = useViewer().may("ai:Manage");
  const { data: status } = useQuery(useTRPC().get_ai_status.queryOptions({}));
  // In another tab, so that a draft stays where it is.
  const action = mayManage && (
    <ButtonLink href="/ai" target="_blank" prefetch={false}>
      {t("Open the AI settings")}
    </ButtonLink>
  );
  if (status?.has_model === false) {
    return (
      <Notice tone="warning" title={t("No model is set")} action={action}>
        {t(
          "Instructions run on your organization's own model: an OpenAI-compatible or Anthropic endpoint, with its key. Runs fail until an owner sets one.",
        )}
      </Notice>
    );
  }
  return (
    status?.use_internal_tools === false && (
      <Notice tone="info" action={action}>
        {t("Your organization keeps its internal tools out of prompts, so the model is offered none of those.")}
      </Notice>
    )
  );
}
