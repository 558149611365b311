import { messageOf } from "../../errors";
import type { Entry, RecordEntry, RecordSink } from "../database";
import { linesOf, overtaken, Poster } from "./postings";

// Each failed try means that another writer got through, so only a fault can use them up.
const maxTries = 100;

/**
 * Stores a batch's records and its moves of money in one commit. Holds are judged against tallies that are read
 * without a lock. The commit checks that the verdicts still hold, and if not, the batch is judged again.
 */
export async function writeWithMoves(sink: RecordSink, entries: Entry[]): Promise<void> {
  const openings = entries.flatMap(({ moves }) => moves?.opening ?? []);
  const keys = openings.flatMap(({ hold }) => linesOf(hold));
  const memberIds = [...new Set(keys.map(({ memberId }) => memberId))];
  const names = [...new Set(keys.map(({ name }) => name))];
  // By id, since a sweep may close a hold in the same batch as its late call.
  const closings = new Map(entries.flatMap(({ moves }) => moves?.closings ?? []).map((one) => [one.hold.id, one]));

  for (let tries = 1; ; tries++) {
    const poster = new Poster(openings.length > 0 ? await sink.readTallies(memberIds, names) : []);
    const ids = [...closings.keys()];
    const standing = new Set(tries > 1 && ids.length > 0 ? await sink.findHolds(ids) : ids);
    for (const [id, closing] of closings) if (standing.has(id)) poster.close(closing);
    for (const opening of openings) opening.shortfall = poster.open(opening);

    const { postings } = poster;
    const records = entries.filter((entry): entry is RecordEntry => !!entry.record && !entry.moves?.opening?.shortfall);
    const movesMoney = postings.opened.length + postings.closedIds.length > 0;
    try {
      if (movesMoney || records.length > 0) await sink.write(records, movesMoney ? postings : undefined);
      return;
    } catch (error) {
      if (tries === maxTries || !messageOf(error).includes(overtaken)) throw error;
    }
  }
}
