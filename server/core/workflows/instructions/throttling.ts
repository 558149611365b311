import { ToolgateError } from "@/server/platform/errors";
import type { CancelSignal } from "@/server/platform/outbound/cancellation";
import { deadlineIn, watchDeadline } from "@/server/platform/outbound/exchange";
import { aiLimits } from "../../ai/limits";

/** 529 is Anthropic's "overloaded". */
const isThrottled = ({ code, details }: ToolgateError) =>
  code === "UPSTREAM_RATE_LIMITED" || [503, 529].includes(details.upstream_status as number);

/** Rejects when the run is cancelled or the gateway must stop. */
function pause(seconds: number, signal: CancelSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    const unwatch = watchDeadline(
      deadlineIn(seconds, signal),
      "The model",
      () => false,
      (error) => {
        unwatch();
        if (error.code === "UPSTREAM_TIMEOUT") resolve();
        else reject(error);
      },
    );
  });
}

/** Tries again while the provider throttles, unless the wait would take the run past its budget. */
export async function despiteThrottling<Answer>(
  ask: () => Promise<Answer>,
  throttledMs: number,
  signal: CancelSignal | undefined,
): Promise<{ answer: Answer; throttledMs: number }> {
  for (let tries = 1; ; tries++) {
    try {
      return { answer: await ask(), throttledMs };
    } catch (error) {
      if (!(error instanceof ToolgateError) || !isThrottled(error)) throw error;
      const seconds = (error.details.retry_after_seconds as number | undefined) ?? tries * 2;
      throttledMs += seconds * 1000;
      if (tries === aiLimits.triesWhenThrottled || throttledMs > aiLimits.throttledSeconds * 1000) throw error;
      await pause(seconds, signal);
    }
  }
}
