"use client";

import { useMutation } from "@tanstack/react-query";
import { OctagonPause, Play } from "lucide-react";
import { toast } from "sonner";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPCClient } from "@/components/api/trpc";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { usePause, type PauseTarget } from "./use-pause";

interface PauseButtonProps {
  type: PauseTarget["type"];
  /** The key's, agent's or connection's. For writes, the organization's. */
  id: string;
  /** Tells the buttons of a table apart, and shortens their label. */
  name?: string;
  reason?: string;
  disabledReason?: string;
}

const labels = {
  key: { pause: msg("Pause key"), resume: msg("Resume key") },
  agent: { pause: msg("Pause agent"), resume: msg("Resume agent") },
  connection: { pause: msg("Pause connection"), resume: msg("Resume connection") },
  writes: { pause: msg("Pause all writes"), resume: msg("Resume all writes") },
};

/** Pauses or resumes with one click. It asks nothing first: an emergency can't wait, and resuming undoes it. */
export function PauseButton({ type, id, name, reason, disabledReason }: PauseButtonProps) {
  const t = useT();
  const client = useTRPCClient();
  const paused = usePause(id);
  const requests = {
    key: [() => client.pause_key.mutate({ key_id: id, reason }), () => client.resume_key.mutate({ key_id: id })],
    agent: [
      () => client.pause_agent.mutate({ user_id: id, reason }),
      () => client.resume_agent.mutate({ user_id: id }),
    ],
    connection: [
      () => client.pause_connection.mutate({ connection_id: id, reason }),
      () => client.resume_connection.mutate({ connection_id: id }),
    ],
    writes: [() => client.pause_writes.mutate({ reason }), () => client.resume_writes.mutate({})],
  } as const;
  const [pause, resume] = requests[type];
  const change = useMutation({
    async mutationFn() {
      if (paused) {
        await resume();
        return;
      }
      const { voided_count } = await pause();
      if (voided_count > 0)
        toast(
          t("Paused. {count, plural, one {# call} other {# calls}} waiting for confirmation or approval won't run.", {
            count: voided_count,
          }),
        );
    },
    onError: toastFailure,
  });

  const verb = paused ? t("Resume") : t("Pause");
  const isLocked = paused?.may_change === false;
  return (
    <Button
      variant={paused ? "secondary" : type === "writes" ? "danger" : "caution"}
      icon={paused ? Play : OctagonPause}
      aria-label={name && (paused ? t("Resume {name}", { name }) : t("Pause {name}", { name }))}
      pending={change.isPending}
      disabledReason={
        isLocked
          ? t("{name} paused it, and you can't lift that.", { name: paused.pause?.paused_by ?? "" })
          : disabledReason
      }
      // The second click of a double click would resume what the first has paused.
      onClick={(event) => event.detail <= 1 && change.mutate()}
    >
      {name ? verb : t(labels[type][paused ? "resume" : "pause"])}
    </Button>
  );
}
