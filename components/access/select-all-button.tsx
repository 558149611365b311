"use client";

import { useMutation } from "@tanstack/react-query";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPCClient } from "@/components/api/trpc";
import type { AccessRow, Inputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { maxBatchSize } from "./access-params";

interface SelectAllButtonProps {
  input: Inputs["list_user_access"];
  total: number;
  onSelect: (rows: AccessRow[]) => void;
}

/** Selects the rows of every page of a list. */
export function SelectAllButton({ input, total, onSelect }: SelectAllButtonProps) {
  const t = useT();
  const client = useTRPCClient();
  const load = useMutation({
    mutationFn: () => client.list_user_access.query({ ...input, limit: maxBatchSize, offset: 0 }),
    meta: { skipRefresh: true },
    onSuccess: ({ access }) => onSelect(access),
    onError: toastFailure,
  });
  const tooMany = t("You can change at most {maxBatchSize} at a time. Narrow the search, or set a whole service.", {
    maxBatchSize,
  });
  return (
    <Button
      variant="ghost"
      pending={load.isPending}
      disabledReason={total > maxBatchSize ? tooMany : undefined}
      onClick={() => load.mutate()}
    >
      {t("Select all {total}", { total: t.number(total) })}
    </Button>
  );
}
