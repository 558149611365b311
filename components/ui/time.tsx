"use client";

import { useSyncExternalStore } from "react";
import { formatExactTime, formatRelativeTime } from "./format";

const tickMs = 5000;

function subscribeToClock(onTick: () => void): () => void {
  const timer = setInterval(onTick, tickMs);
  return () => clearInterval(timer);
}

/** The reader's time zone is known only in the browser, so the server writes UTC. */
function useExactTime(at: string): string {
  return useSyncExternalStore(
    subscribeToClock,
    () => formatExactTime(at),
    () => formatExactTime(at, "UTC"),
  );
}

export function RelativeTime({ at }: { at: string }) {
  const describe = () => formatRelativeTime(at, Date.now());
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
