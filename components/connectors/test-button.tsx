"use client";

import { useMutation } from "@tanstack/react-query";
import { PlugZap } from "lucide-react";
import { toast } from "sonner";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";

export const describeSystem = (t: Translate, { version, connected_as }: { version?: string; connected_as?: string }) =>
  [version, connected_as && t("as {user}", { user: connected_as })].filter(Boolean).join(", ");

export function TestButton({ service }: { service: string }) {
  const t = useT();
  const test = useMutation(
    useTRPC().test_connector.mutationOptions({
      onError: toastFailure,
      onSuccess({ ok, problem, warnings = [], ...system }) {
        if (ok) toast(t("The connection works."), { description: describeSystem(t, system) });
        else toast.error(problem);
        for (const warning of warnings) toast.warning(warning);
      },
    }),
  );
  return (
    useViewer().may("services:Manage") && (
      <Button icon={PlugZap} pending={test.isPending} onClick={() => test.mutate({ service })}>
        {t("Test connection")}
      </Button>
    )
  );
}
