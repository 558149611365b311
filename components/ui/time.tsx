"use client";

import { useSyncExternalStore } from "react";
import { useT } from "@/components/i18n/use-t";

const tickMs = 5000;

function subscribeToClock(onTick: () => void): () => void {
  const timer = setInterval(onTick, tickMs);
  return () => clearInterval(timer);
}

/** The reader's time zone is known only in the browser, so the server writes UTC. */
function useExactTime(at: string): string {
  const t = useT();
  return useSyncExternalStore(
    subscribeToClock,
    () => t.exactTime(at),
    () => t.exactTime(at, "UTC"),
  );
}

export function RelativeTime({ at }: { at: string }) {
  const t = useT();
  const describe = () => t.relativeTime(at, Date.now());
  const relative = useSyncExternalStore(subscribeToClock, describe, describe);
  return (
    <time dateTime={at} title={useExactTime(at)} className="whitespace-nowrap" suppressHydrationWarning>
      {relative}
    </time>
  );
}

export function ExactTime({ at }: { at: string }) {
  // Node and the browser may punctuate the same format differently.
  return (
    <time dateTime={at} suppressHydrationWarning>
      {useExactTime(at)}
    </time>
  );
}
