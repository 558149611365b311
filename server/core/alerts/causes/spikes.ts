import { dayMs } from "@/server/platform/limits";
import { inFigures, inUtc, type Check, type Finding } from "../finding";
import { isSpike } from "./spike-rule";

const weekMs = 7 * dayMs;
const maxProbed = 1000;

const measures = [
  { kind: "write_spike", name: "writes", filter: { effect: "write" } },
  { kind: "failure_spike", name: "failures", filter: { outcome: "failed" } },
  { kind: "refusal_spike", name: "refusals", filter: { outcome: "refused" } },
] as const;

/** Each step only raises what counts as usual, so the history is read no further than it takes to rule a spike out. */
export async function findSpikes({ core, organizationId, rows, settings, now, unresolved }: Check): Promise<Finding[]> {
  const windowMs = settings.spike_window_minutes * 60_000;
  const start = now.getTime() - windowMs;
  const count = (from: number, lengthMs = windowMs) =>
    core.usage.countOutcomes(organizationId, new Date(from), new Date(from + lengthMs));

  // Counting takes a worker thread, which a quiet organization need not start.
  const fewest = Math.min(...measures.map(({ name }) => settings[`spike_min_${name}`]), maxProbed) / 2;
  const inWindow = { startedAt: { gte: new Date(start) } };
  if ((await rows.callRecord.count({ where: inWindow, orderBy: { startedAt: "desc" }, take: Math.ceil(fewest) })) < fewest) return [];
  const first = await rows.callRecord.findFirst({ orderBy: { startedAt: "asc" }, select: { startedAt: true } });
  if (!first || now.getTime() - first.startedAt.getTime() < settings.spike_history_hours * 3_600_000) return [];
  const current = await count(start);
  const usual = { writes: 0, failures: 0, refusals: 0 };
  const spiking = () =>
    measures.filter(({ kind, name }) => {
      const rule = { floor: settings[`spike_min_${name}`], factor: settings.spike_factor };
      return !settings.disabled_kinds.includes(kind) && isSpike(current[name], usual[name], rule, unresolved.has(kind));
    });

  // The mean of the past week. Then this time yesterday and a week ago, give or take a window, for jobs on a schedule.
  const historyMs = Math.min(weekMs, start - first.startedAt.getTime());
  const periods = [
    ...(historyMs > 0 ? [{ from: start - historyMs, lengthMs: historyMs }] : []),
    ...[dayMs, weekMs].flatMap((ago) =>
      [0, -1, 1].map((by) => ({ from: start - ago + by * windowMs, lengthMs: windowMs })),
    ),
  ];
  for (const { from, lengthMs } of periods) {
    if (spiking().length === 0) break;
    const past = await count(from, lengthMs);
    for (const { name } of measures) usual[name] = Math.max(usual[name], past[name] / Math.max(1, lengthMs / windowMs));
  }

  return spiking().map(({ kind, name, filter }) => {
    const period = { from: new Date(start).toISOString(), to: now.toISOString() };
    // A spike keeps the figures that raised it.
    const { title, detail, path } = unresolved.get(kind) ?? {
      title: `${inFigures(current[name])} ${name} in ${settings.spike_window_minutes} minutes`,
      detail: `The usual count is ${usual[name] < 1 ? "below 1" : inFigures(usual[name])}. Counted up to ${inUtc(now)}.`,
      path: `/logs?${new URLSearchParams({ ...filter, ...period }).toString()}`,
    };
    return { kind, cause: kind, title, detail, path };
  });
}
