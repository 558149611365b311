import { coUseLimits } from "../limits";

export const apartMs = coUseLimits.minutesApart * 60_000;

/** One member's calls in one session, as far as they have been read. */
interface Thread {
  /** When the earliest of them began. */
  atMs: number;
  anchorMs: number;
  /** How many more calls can be together with the anchor's. */
  reach: number;
  /** The calls that an earlier call of the anchor would be together with, and that have not counted yet. */
  uncounted: { toolName: string; atMs: number }[];
}

/** Counts the calls that are near a call of one tool, the anchor. Each counts once. They must come newest first. */
export class CoUseTally {
  private readonly threads = new Map<string, Map<string, Thread>>();
  private readonly counts = new Map<string, Map<string, number>>();

  constructor(private readonly anchor: string) {}

  add(memberId: string, session: string, toolName: string, atMs: number): void {
    const sessions = mapIn(this.threads, memberId);
    let thread = sessions.get(session);
    if (!thread) sessions.set(session, (thread = { atMs, anchorMs: Infinity, reach: 0, uncounted: [] }));
    thread.atMs = atMs;
    if (toolName === this.anchor) {
      for (const later of thread.uncounted) if (later.atMs - atMs <= apartMs) this.count(later.toolName, memberId);
      [thread.anchorMs, thread.reach, thread.uncounted.length] = [atMs, coUseLimits.callsApart, 0];
    } else if (thread.reach > 0 && thread.anchorMs - atMs <= apartMs) {
      thread.reach--;
      this.count(toolName, memberId);
    } else if (thread.uncounted.push({ toolName, atMs }) > coUseLimits.callsApart) thread.uncounted.shift();
  }

  /** All calls to come are from before then, so the threads that they can't reach need no memory. */
  passTo(atMs: number): void {
    for (const [memberId, sessions] of this.threads) {
      for (const [session, thread] of sessions) if (thread.atMs - atMs > apartMs) sessions.delete(session);
      if (sessions.size === 0) this.threads.delete(memberId);
    }
  }

  /** Names, the best first. A member's count weighs by its logarithm, so that one busy agent can't outvote a team. */
  rank(): string[] {
    return Array.from(this.counts, ([toolName, byMember]) => ({
      toolName,
      score: [...byMember.values()].reduce((sum, count) => sum + Math.log2(1 + count), 0),
    }))
      .sort((a, b) => b.score - a.score || (a.toolName < b.toolName ? -1 : 1))
      .slice(0, coUseLimits.companions)
      .map(({ toolName }) => toolName);
  }

  private count(toolName: string, memberId: string): void {
    const byMember = mapIn(this.counts, toolName);
    byMember.set(memberId, (byMember.get(memberId) ?? 0) + 1);
  }
}

function mapIn<Value>(maps: Map<string, Map<string, Value>>, key: string): Map<string, Value> {
  let map = maps.get(key);
  if (!map) maps.set(key, (map = new Map<string, Value>()));
  return map;
}
