import { dayMs } from "@/server/platform/limits";
import { sampleCalls, type SampleCall } from "./sample-calls";

const hourMs = dayMs / 24;

/** A month, and the one before it to compare with. */
const historyHours = 60 * 24;

/** The billing service's outage. It lies inside the pages' default week. */
export const incidentBefore = (nowMs: number) => ({ fromMs: nowMs - 53 * hourMs, toMs: nowMs - 49 * hourMs });

export interface PastCall {
  call: SampleCall;
  startedMs: number;
  /** Absent where the sample's own time stands. */
  upstreamMs?: number;
}

/** Park and Miller's generator, so that every demo draws the same numbers. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** How busy an hour is beside a working one, by this machine's clock. Agents never quite sleep. */
function busynessAt(time: Date): number {
  const daylight = Math.exp(-(((time.getHours() - 13) / 4.5) ** 2));
  return 0.12 + daylight * (time.getDay() % 6 === 0 ? 0.25 : 1);
}

/** Oldest first. */
export function pastCalls(nowMs: number): PastCall[] {
  const random = seededRandom(20_240_229);
  const logNormal = () => Math.exp(0.35 * Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random()));
  const incident = incidentBefore(nowMs);
  const calls: PastCall[] = [];
  let mood = 1;
  for (let hoursAgo = historyHours; hoursAgo > 0; hoursAgo--) {
    if (hoursAgo % 24 === 0) mood = 0.85 + 0.3 * random();
    const hourStart = nowMs - hoursAgo * hourMs;
    const growth = 1 - (0.45 * hoursAgo) / historyHours;
    const load = busynessAt(new Date(hourStart)) * growth * mood;
    const isIncident = hourStart >= incident.fromMs && hourStart < incident.toMs;
    for (const call of sampleCalls) {
      const expected = (isIncident ? call.perIncidentHour : undefined) ?? call.perHour * load;
      for (let left = Math.floor(expected * (0.8 + 0.4 * random()) + random()); left > 0; left--) {
        const upstreamMs = call.ms && call.ms * logNormal() * mood;
        calls.push({ call, startedMs: hourStart + Math.floor(random() * hourMs), upstreamMs });
      }
    }
  }
  return calls.sort((one, other) => one.startedMs - other.startedMs);
}
