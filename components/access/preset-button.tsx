"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Tooltip } from "@/components/ui/tooltip";
import { SelfBindingNotice } from "./self-binding-notice";
import { bindsViewerForGood, describeSubject, type Subject } from "./subject";

const presetWords = (t: Translate, service: string) => ({
  reads_only: {
    label: t("Allow reads only"),
    fullLabel: t("Allow reads only for {service}", { service }),
    question: t("Allow reads only for {service}?", { service }),
    effect: t("Allows today's reads and denies every other tool. A tool that is denied by name stays denied."),
  },
  clear: {
    label: t("Clear overrides"),
    fullLabel: t("Clear overrides for {service}", { service }),
    question: t("Clear overrides for {service}?", { service }),
    effect: t("Removes the overrides for this service and for each of its tools."),
  },
});

interface PresetButtonProps {
  subject: Subject;
  row: Pick<Outputs["list_user_access"]["access"][number], "name" | "overrides_digest">;
  preset: keyof ReturnType<typeof presetWords>;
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
          t("{name} may now use {allowed, number} of {total, plural, one {# tool} other {# tools}} in {service}.", {
            name: subject.name,
            allowed: allowed_tool_count,
            total: tool_count,
            service,
          }),
        ),
      onError: toastFailure,
      onSettled: () => setAsking(false),
    }),
  );
  const { label, fullLabel, question, effect } = presetWords(t, service)[preset];
  const run = () => apply.mutate({ target_user_id: subject.id, service_name: service, preset, expected });
  const asksFirst = preset === "clear" || bindsViewerForGood(me, subject);
  if (preset === "reads_only" && subject.type === "organization") return null;

  return (
    <>
      <Tooltip text={effect}>
        <Button
          className="max-h-7 text-xs"
          aria-label={fullLabel}
          pending={apply.isPending}
          onClick={asksFirst ? () => setAsking(true) : run}
        >
          {label}
        </Button>
      </Tooltip>
      {isAsking && (
        <ConfirmDialog
          title={question}
          consequence={`${effect} ${t("It holds for {whom}.", { whom: describeSubject(t, subject) })}`}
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
