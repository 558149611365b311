"use client";

import { useMutation } from "@tanstack/react-query";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { AccessRow } from "@/components/api/types";
import { Segmented } from "@/components/ui/segmented";

const options = [
  { value: "default", label: "Default" },
  { value: "allow", label: "Allow", tone: "success" },
  { value: "deny", label: "Deny", tone: "danger" },
] as const;

const overrides = { default: null, allow: true, deny: false };

/** Sets one member's own rule for the service or tool in `row`. */
export function OverrideControl({ userId, row }: { userId: string; row: AccessRow }) {
  const trpc = useTRPC();
  // The scope sends quick clicks in order, so the last one stands.
  const shared = { onError: toastFailure, scope: { id: `override ${userId} ${row.name}` } };
  const setTool = useMutation(trpc.set_user_tool_permission.mutationOptions(shared));
  const setService = useMutation(trpc.set_user_service_permission.mutationOptions(shared));
  const saving = row.type === "tool" ? setTool : setService;
  const override = saving.isPending ? saving.variables.enabled : row.override;

  function save(choice: keyof typeof overrides) {
    const change = { target_user_id: userId, enabled: overrides[choice] };
    if (row.type === "tool") setTool.mutate({ ...change, tool_name: row.name });
    else setService.mutate({ ...change, service_name: row.name });
  }

  return (
    <Segmented
      label={`Override for ${row.name}`}
      value={override === null ? "default" : override ? "allow" : "deny"}
      options={options}
      onChange={save}
    />
  );
}
