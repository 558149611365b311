"use client";

import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { toast } from "sonner";
import { failureMessageOf } from "@/components/api/failure";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { ToolDetails } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { serviceHref } from "@/components/services/service-params";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { SettingList, SettingRow } from "@/components/ui/setting-row";

export function ToolAvailability({ tool }: { tool: ToolDetails }) {
  const t = useT();
  const trpc = useTRPC();
  const router = useRouter();
  const { me } = useViewer();
  const [dialog, setDialog] = useState<"disable" | "delete">();
  const close = () => setDialog(undefined);
  const enable = useMutation(trpc.update_tool.mutationOptions({ onError: toastFailure }));
  const disable = useMutation(trpc.update_tool.mutationOptions({ onSuccess: close }));
  const remove = useMutation(
    trpc.delete_tool.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess({ name }) {
        toast(t("Deleted {name}.", { name }));
        router.replace(serviceHref(tool.service));
      },
    }),
  );
  const named = { tool_name: tool.name };
  return (
    <>
      <SettingList>
        <SettingRow
          title={t("Availability")}
          description={t("A disabled tool keeps its settings, but nobody can find or call it.")}
        >
          {tool.enabled ? (
            <Button onClick={() => setDialog("disable")}>{t("Disable tool")}</Button>
          ) : (
            <Button pending={enable.isPending} onClick={() => enable.mutate({ ...named, enabled: true })}>
              {t("Enable tool")}
            </Button>
          )}
        </SettingRow>
        {tool.promoted && (
          <SettingRow
            title={t("Delete")}
            description={t("It was made from a call. Deleting it also deletes its rules and policies.")}
          >
            <Button variant="caution" onClick={() => setDialog("delete")}>
              {t("Delete tool")}
            </Button>
          </SettingRow>
        )}
      </SettingList>
      {dialog === "disable" && (
        <ConfirmDialog
          title={t("Disable {name}?", { name: tool.name })}
          consequence={
            me.role === "owner"
              ? t("Calls to it will be refused for everyone, owners too, until it is enabled again.")
              : t("Calls to it will be refused for everyone, owners too, until an owner enables it again.")
          }
          confirmLabel={t("Disable tool")}
          pending={disable.isPending}
          error={failureMessageOf(disable.error)}
          onConfirm={() => disable.mutate({ ...named, enabled: false })}
          onClose={close}
        />
      )}
      {dialog === "delete" && (
        <ConfirmDialog
          title={t("Delete {name}?", { name: tool.name })}
          consequence={t(
            "Agents that use it will fail from their next call. Past calls stay in the log. This can't be undone.",
          )}
          confirmLabel={t("Delete tool")}
          pending={remove.isPending || remove.isSuccess}
          error={failureMessageOf(remove.error)}
          onConfirm={() => remove.mutate(named)}
          onClose={close}
        />
      )}
    </>
  );
}
