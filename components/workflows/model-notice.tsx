"use client";

import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";

export function ModelNotice() {
  const mayManage = useViewer().may("ai:Manage");
  return (
    <Notice
      tone="info"
      action={
        mayManage && (
          <ButtonLink href="/ai" prefetch={false}>
            Open the AI settings
          </ButtonLink>
        )
      }
    >
      It runs on your organization's own model, which an admin sets in the AI settings.
    </Notice>
  );
}
