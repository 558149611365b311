"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { formatCount } from "@/components/ui/format";
import { Tooltip } from "@/components/ui/tooltip";
import { SelfBindingNotice } from "./self-binding-notice";
import { bindsViewerForGood, describeSubject, type Subject } from "./subject";

const presets = {
  reads_only: {
    label: "Reads only",
    effect: "Allows today's reads and denies every other tool. A tool that is denied by name stays denied.",
  },
  clear: { label: "Clear overrides", effect: "Removes the overrides for this service and for each of its tools." },
};

interface PresetButtonProps {
  subject: Subject;
  row: Pick<Outputs["list_user_access"]["access"][number], "name" | "overrides_digest">;
  preset: keyof typeof presets;
}

export function PresetButton({ subject, row, preset }: PresetButtonProps) {
  const t = useT();
  const { name: service, overrides_digest: expected } = row;
  const trpc = useTRPC();
  const { me } = useViewer();
  const [isAsking, setAsking] = useState(false);
  const apply = useMutation(
    trpc.apply_access_preset.mutationOptions({
      onSuccess: ({ allowed_tool_count, tool_count }) =>
        void toast(
          `${subject.name} may now use ${t.number(allowed_tool_count)} of ${formatCount(tool_count, "tool")} in ${service}.`,
        ),
      onError: toastFailure,
      onSettled: () => setAsking(false),
    }),
  );
  const { label, effect } = presets[preset];
  const run = () => apply.mutate({ target_user_id: subject.id, service_name: service, preset, expected });
  const asksFirst = preset === "clear" || bindsViewerForGood(me, subject);
  if (preset === "reads_only" && subject.type === "organization") return null;

  return (
    <>
      <Tooltip text={effect}>
        <Button
          className="max-h-7 text-xs"
          aria-label={`${label} for ${service}`}
          pending={apply.isPending}
          onClick={asksFirst ? () => setAsking(true) : run}
        >
          {label}
        </Button>
      </Tooltip>
      {isAsking && (
        <ConfirmDialog
          title={`${label} for ${service}?`}
          consequence={`${effect} It holds for ${describeSubject(subject)}.`}
          confirmLabel={label}
          pending={apply.isPending}
          onConfirm={run}
          onClose={() => setAsking(false)}
        >
          <SelfBindingNotice subject={subject} />
        </ConfirmDialog>
      )}
    </>
  );
}
