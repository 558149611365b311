import type * as Croner from "croner";
import { messageOf } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { dayMs } from "@/server/platform/limits";
import { workflowLimits } from "../limits";

export interface Timing {
  cron: string;
  timezone: string;
}

const { scheduleGapMinutes } = workflowLimits;
const gapMs = scheduleGapMinutes * 60_000;
// As in Vixie cron: a time of day fires once when the clocks change, and an interval keeps its pace.
const dialect = { mode: "5-part", sloppyRanges: true, fixedTimeRule: "no-wildcard" } as const;

const marked = (flags: number[]) => flags.flatMap((flag, index) => (flag ? index : []));

/** Reads cron expressions. It is a class so that the library loads with the first schedule. */
export class Timetable {
  private constructor(private readonly croner: typeof Croner) {}

  static async load(): Promise<Timetable> {
    return new Timetable(await import("croner"));
  }

  /** Throws `INVALID_ARGUMENTS`, naming `field`, unless it fires, and never twice within the shortest gap. */
  check(timing: Timing, field: string): void {
    const { cron } = timing;
    const refuse = (problem: string) => invalidArgument(field, problem);
    if (!/^([\w*?,/#-]+ ){4}[\w*?,/#-]+$/.test(cron))
      throw refuse('must have five fields: minute, hour, day of the month, month and weekday, such as "0 9 * * 1-5"');
    let next: Date | null;
    try {
      next = this.next(timing, new Date());
    } catch (error) {
      throw refuse(`is no cron expression (${messageOf(error).replace(/^Cron\w+: |\.$/g, "")})`);
    }
    if (!next) throw refuse("names a day that never comes");
    const gap = this.shortGapOf(cron);
    if (gap !== undefined) {
      const apart = gap === 1 ? "1 minute" : `${gap} minutes`;
      throw refuse(`may not fire more often than every ${scheduleGapMinutes} minutes, and has firings ${apart} apart`);
    }
  }

  /**
   * A clock change, an edit or a catch-up can bring a firing too close to the one at `last`. It is then put off, unless
   * that would crowd the one after it too, as the schedule would never get back to its times.
   */
  next({ cron, timezone }: Timing, after: Date, last?: Date): Date | null {
    const times = new this.croner.Cron(cron, { ...dialect, timezone });
    const next = times.nextRun(after);
    const earliest = last ? new Date(last).setUTCSeconds(0, 0) + gapMs : 0;
    if (!next || next.getTime() >= earliest) return next;
    const following = times.nextRun(new Date(earliest - 1000));
    return following && following.getTime() < earliest + gapMs ? following : new Date(earliest);
  }

  /** Counted from `now`, so that all the firings that a downtime missed come to one. */
  afterFiring(timing: Timing, slot: Date, now: Date): Date | null {
    const isCatchUp = now.getTime() - slot.getTime() >= gapMs;
    return this.next(timing, now, isCatchUp ? now : slot);
  }

  /** `first` and the firings that follow it. */
  upcoming(timing: Timing, first: Date | null, count: number): Date[] {
    const times: Date[] = [];
    for (let time = first; time && times.length < count;) {
      times.push(time);
      time = this.next(timing, new Date(Math.max(time.getTime(), Date.now())), time);
    }
    return times;
  }

  private shortGapOf(cron: string): number | undefined {
    const pattern = new this.croner.CronPattern(cron, undefined, dialect);
    const minutes = marked(pattern.minute);
    const ofDay = marked(pattern.hour).flatMap((hour) => minutes.map((minute) => hour * 60 + minute));
    const gaps = ofDay.slice(1).map((minute, index) => minute - (ofDay[index] as number));
    const overnight = 24 * 60 - (ofDay.at(-1) as number) + (ofDay[0] as number);
    if (overnight < scheduleGapMinutes && this.firesOnAdjacentDays(cron)) gaps.push(overnight);
    const shortest = Math.min(...gaps);
    return shortest < scheduleGapMinutes ? shortest : undefined;
  }

  private firesOnAdjacentDays(cron: string): boolean {
    const daily = `0 0 ${cron.split(" ").slice(2).join(" ")}`;
    const days = new this.croner.Cron(daily, { ...dialect, utcOffset: 0 }).nextRuns(100).map(Number);
    return days.some((day, index) => days[index + 1] === day + dayMs);
  }
}

export async function describeTiming({ cron, timezone }: Timing): Promise<string> {
  const { default: cronstrue } = await import("cronstrue");
  return `${cronstrue.toString(cron, { use24HourTimeFormat: true, throwExceptionOnParseError: false })} (${timezone})`;
}
