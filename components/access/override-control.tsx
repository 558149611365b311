"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { AccessRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Segmented } from "@/components/ui/segmented";
import { DenyDialog } from "./deny-dialog";
import { overrideOptions, overrides } from "./override-choices";
import type { Subject } from "./subject";

/** Sets the subject's own rule for the service or tool in `row`. */
export function OverrideControl({ subject, row }: { subject: Subject; row: AccessRow }) {
  const t = useT();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [denial, setDenial] = useState<{ seen: boolean | null }>();
  const shared = {
    // Sends quick clicks in order, so the last one stands.
    scope: { id: `override ${subject.id} ${row.name}` },
    onError(error: unknown) {
      toastFailure(error);
      // After a conflict, the switch must show what the other person set.
      return queryClient.invalidateQueries(trpc.list_user_access.queryFilter());
    },
  };
  const setTool = useMutation(trpc.set_user_tool_permission.mutationOptions(shared));
  const setService = useMutation(trpc.set_user_service_permission.mutationOptions(shared));
  const saving = row.type === "tool" ? setTool : setService;
  const override = saving.isPending ? saving.variables.enabled : row.override;

  function save(enabled: boolean | null, expected: boolean | null) {
    const change = { target_user_id: subject.id, enabled, expected };
    if (row.type === "tool") setTool.mutate({ ...change, tool_name: row.name });
    else setService.mutate({ ...change, service_name: row.name });
    setDenial(undefined);
  }

  return (
    <>
      <Segmented
        label={t("Override for {name}", { name: row.name })}
        value={override === null ? "default" : override ? "allow" : "deny"}
        options={overrideOptions(t, subject)}
        onChange={(choice) => (choice === "deny" ? setDenial({ seen: override }) : save(overrides[choice], override))}
      />
      {denial && (
        <DenyDialog
          subject={subject}
          rows={[row]}
          onConfirm={() => save(false, denial.seen)}
          onClose={() => setDenial(undefined)}
        />
      )}
    </>
  );
}
