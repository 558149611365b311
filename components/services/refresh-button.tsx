"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { toast } from "sonner";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs, Service } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";

export function describeRefresh(t: Translate, { accepted_count, pending_count }: Outputs["refresh_service"]): string {
  const findings = [
    accepted_count > 0 && t("Accepted {count, plural, one {# change} other {# changes}}.", { count: accepted_count }),
    pending_count > 0 && t("{count, plural, one {# change} other {# changes}} to review.", { count: pending_count }),
  ];
  return findings.filter(Boolean).join(" ") || t("No changes to review.");
}

export function RefreshButton({ service }: { service: Service }) {
  const t = useT();
  const queryClient = useQueryClient();
  const refresh = useMutation(
    useTRPC().refresh_service.mutationOptions({
      onSuccess: (outcome) => toast(describeRefresh(t, outcome)),
      onError(error) {
        toastFailure(error);
        // The failure is now the service's health.
        return queryClient.invalidateQueries();
      },
    }),
  );
  if (!useViewer().may("services:Manage") || !service.can_refresh) return null;
  return (
    <Button
      icon={RefreshCw}
      pending={refresh.isPending}
      disabledReason={service.enabled ? undefined : t("Enable the service first.")}
      onClick={() => refresh.mutate({ service: service.name })}
    >
      {t("Refresh now")}
    </Button>
  );
}
