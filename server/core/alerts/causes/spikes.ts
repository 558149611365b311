import { dayMs } from "@/server/platform/limits";
import { inFigures, inUtc, type Check, type Finding } from "../finding";
import { isSpike } from "./spike-rule";

const weekMs = 7 * dayMs;
const maxProbedRecords = 500;

const measures = [
  { kind: "write_spike", name: "writes", filter: { effect: "write" } },
  { kind: "failure_spike", name: "failures", filter: { outcome: "failed" } },
  { kind: "refusal_spike", name: "refusals", filter: { outcome: "refused" } },
] as const;

/** Counting takes a worker thread, which a quiet or new organization need not start. */
async function historyStartIfBusy({ rows, settings, now }: Check, startMs: number, lowestFloor: number) {
  const enough = Math.min(Math.ceil(lowestFloor / 2), maxProbedRecords);
  const recent = { where: { startedAt: { gte: new Date(startMs) } }, orderBy: { startedAt: "desc" } } as const;
  if ((await rows.callRecord.count({ ...recent, take: enough })) < enough) return undefined;
  const first = await rows.callRecord.findFirst({ orderBy: { startedAt: "asc" }, select: { startedAt: true } });
  const firstMs = (first?.startedAt ?? now).getTime();
  return now.getTime() - firstMs < settings.spike_history_hours * 3_600_000 ? undefined : firstMs;
}

/** The past week. Then this time yesterday and a week ago, give or take a window, for jobs on a schedule. */
function usualPeriods(firstMs: number, startMs: number, windowMs: number): [fromMs: number, toMs: number][] {
  const sameTimes = [dayMs, weekMs].flatMap((agoMs) => [0, -1, 1].map((shift) => startMs - agoMs + shift * windowMs));
  const periods = sameTimes.map((fromMs): [number, number] => [fromMs, fromMs + windowMs]);
  periods.unshift([Math.max(firstMs, startMs - weekMs), startMs]);
  return periods.filter(([, toMs]) => toMs > firstMs);
}

export async function findSpikes(check: Check): Promise<Finding[]> {
  const { core, organizationId, settings, now, unresolved } = check;
  const watched = measures
    .filter(({ kind }) => !settings.disabled_kinds.includes(kind))
    .map((measure) => ({ ...measure, floor: settings[`spike_min_${measure.name}`], factor: settings.spike_factor }));
  if (watched.length === 0) return [];
  const windowMs = settings.spike_window_minutes * 60_000;
  const startMs = now.getTime() - windowMs;
  const firstMs = await historyStartIfBusy(check, startMs, Math.min(...watched.map(({ floor }) => floor)));
  if (firstMs === undefined) return [];

  const current = await core.usage.countOutcomes(organizationId, new Date(startMs), now);
  const usual = { writes: 0, failures: 0, refusals: 0 };
  const spiking = () =>
    watched.filter((one) => isSpike(current[one.name], usual[one.name], one, unresolved.has(one.kind)));
  // A period can only raise what is usual, so the past is read no further than it takes to rule a spike out.
  for (const [fromMs, toMs] of usualPeriods(firstMs, startMs, windowMs)) {
    if (spiking().length === 0) break;
    const past = await core.usage.countOutcomes(organizationId, new Date(fromMs), new Date(toMs));
    const windows = Math.max(1, (toMs - fromMs) / windowMs);
    for (const { name } of watched) usual[name] = Math.max(usual[name], past[name] / windows);
  }

  // The log has no filter that leaves these out.
  const uncounted = {
    writes: [current.refusedWrites, "Refused writes"],
    failures: [0, ""],
    refusals: [current.handshakes, "Requests for confirmation or approval"],
  } as const;
  const period = { from: new Date(startMs).toISOString(), to: now.toISOString() };
  return spiking().map(({ kind, name, filter }) => {
    const [more, ofWhat] = uncounted[name];
    const aside = more > 0 ? ` ${ofWhat} are not counted, but the log shows them too: ${inFigures(more)}.` : "";
    // A spike keeps the figures that raised it.
    const { title, detail, path } = unresolved.get(kind) ?? {
      title: `${inFigures(current[name])} ${name} in ${settings.spike_window_minutes} minutes`,
      detail: `The usual count is ${usual[name] < 1 ? "below 1" : inFigures(usual[name])}. Counted up to ${inUtc(now)}.${aside}`,
      path: `/logs?${new URLSearchParams({ ...filter, ...period }).toString()}`,
    };
    return { kind, cause: kind, title, detail, path };
  });
}
