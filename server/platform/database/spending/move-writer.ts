import { messageOf } from "../../errors";
import type { Entry, RecordEntry, RecordSink } from "../database";
import type { Closing, Opening } from "./moves";
import { linesOf, overtaken, Poster } from "./postings";
import { TallyMap } from "./tally-map";

// Each failed try means that another writer got through, so only a fault can use them up.
const maxTries = 100;
const maxMembersSeen = 2000;

/**
 * Stores a batch's records and its moves of money in one commit. Holds are judged against the tallies as this writer
 * last saw them, with no lock. The commit checks each yes, and a fresh read each no.
 */
export class MoveWriter {
  private seen = new TallyMap<number>();

  constructor(private readonly sink: RecordSink) {}

  /** One batch at a time. */
  async write(entries: Entry[]): Promise<void> {
    const openings: Opening[] = [];
    // By id, since a sweep may close a hold in the same batch as its late call.
    const closings = new Map<string, Closing>();
    for (const { moves } of entries) {
      if (moves?.opening) openings.push(moves.opening);
      for (const closing of moves?.closings ?? []) closings.set(closing.hold.id, closing);
    }

    let poster = this.judge(closings.values(), openings);
    if (openings.some(({ shortfall }) => shortfall)) {
      await this.readTallies(openings);
      poster = this.judge(closings.values(), openings);
    }
    for (let tries = 1; ; tries++) {
      try {
        await this.commit(entries, poster);
        return;
      } catch (error) {
        if (tries === maxTries || !messageOf(error).includes(overtaken)) throw error;
      }
      const ids = closings.size > 0 ? await this.sink.findHolds([...closings.keys()]) : [];
      if (openings.length > 0) await this.readTallies(openings);
      const standing = ids.flatMap((id) => closings.get(id) ?? []);
      poster = this.judge(standing, openings);
    }
  }

  private judge(closings: Iterable<Closing>, openings: Opening[]): Poster {
    const poster = new Poster(this.seen);
    for (const closing of closings) poster.close(closing);
    for (const opening of openings) opening.shortfall = poster.open(opening);
    return poster;
  }

  private async readTallies(openings: Opening[]): Promise<void> {
    const keys = openings.flatMap(({ hold }) => linesOf(hold));
    const memberIds = [...new Set(keys.map(({ memberId }) => memberId))];
    const rows = await this.sink.readTallies(memberIds, [...new Set(keys.map(({ name }) => name))]);
    if (this.seen.memberCount > maxMembersSeen) this.seen = new TallyMap();
    for (const key of keys) this.seen.set(key, 0);
    for (const row of rows) this.seen.set(row, row.micros);
  }

  private async commit(entries: Entry[], { postings }: Poster): Promise<void> {
    const records = entries.filter((entry): entry is RecordEntry => !!entry.record && !entry.moves?.opening?.shortfall);
    const movesMoney = postings.opened.length + postings.closedIds.length > 0;
    if (movesMoney || records.length > 0) await this.sink.write(records, movesMoney ? postings : undefined);
    for (const change of postings.tallies) {
      const micros = this.seen.get(change);
      if (micros !== undefined) this.seen.set(change, micros + change.micros);
    }
  }
}
