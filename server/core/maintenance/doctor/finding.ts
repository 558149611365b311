import { messageOf } from "@/server/platform/errors";

export interface Verdict {
  /** `failed` keeps Toolgate, or a part that is set up, from working. */
  status: "ok" | "warning" | "failed";
  detail: string;
  fix?: string;
}

export interface Finding extends Verdict {
  check: string;
}

export const ok = (detail: string): Verdict => ({ status: "ok", detail });
export const warning = (detail: string, fix: string): Verdict => ({ status: "warning", detail, fix });
export const failed = (detail: string, fix?: string): Verdict => ({ status: "failed", detail, fix });

/** A check that throws has failed, and the others still run. One that answers nothing doesn't apply. */
export async function findingsOf(
  check: string,
  run: () => Promise<Verdict | undefined> | Verdict | undefined,
): Promise<Finding[]> {
  try {
    const verdict = await run();
    return verdict ? [{ check, ...verdict }] : [];
  } catch (error) {
    return [{ check, ...failed(messageOf(error).replaceAll("\n", " ")) }];
  }
}

export const probeSeconds = 10;

const maxSkewSeconds = 5;

/** Leases, tokens and schedules all go by the clock. */
export function judgeSkew(other: string, aheadMs: number): Verdict {
  const seconds = Math.round(Math.abs(aheadMs) / 1000);
  if (seconds <= maxSkewSeconds) return ok(`Agrees with ${other}.`);
  const detail = `This machine is ${seconds} s ${aheadMs > 0 ? "ahead of" : "behind"} ${other}.`;
  return warning(detail, "Keep every machine's clock right with NTP.");
}
