import { toJsonNumber, type Json } from "@/server/platform/json";
import { megabyte } from "@/server/platform/limits";
import type { Bounds } from "../connector";
import { showBytes, showPairs, startOf } from "../support/bytes";
import { callersMistake } from "../support/refusals";
import { maxGatheredBytes } from "../support/rows";
import type { Word } from "./link";
import { badCursor, gather, inGroups, scanned, type Page } from "./pages";

/** Sends a command about the key that is being read. */
type Ask = <Reply>(command: string, ...words: Word[]) => Promise<Reply>;

const stringPieceBytes = megabyte;
const mostPageItems = 100;

/** A page is held whole, so one of large items is short. */
const pageSizeFor = (itemBytes: number) =>
  Math.max(1, Math.min(mostPageItems, Math.floor(maxGatheredBytes / itemBytes)));

export const lengthCommands: Partial<Record<string, string>> = {
  string: "STRLEN",
  list: "LLEN",
  hash: "HLEN",
  set: "SCARD",
  zset: "ZCARD",
  stream: "XLEN",
};

interface Collection {
  readPage(ask: Ask, pageSize: number, start: string | undefined): Promise<Page>;
  show(rows: Buffer[][]): Json;
}

const byIndex = (command: string, rowSize: number, ...options: string[]): Collection["readPage"] =>
  async function readPage(ask, pageSize, start = "0") {
    const from = Number(start);
    if (!Number.isSafeInteger(from)) throw badCursor();
    const rows = inGroups(await ask(command, from, from + pageSize - 1, ...options), rowSize);
    return { rows, next: rows.length < pageSize ? undefined : String(from + pageSize) };
  };

const byScan = (command: string, rowSize: number): Collection["readPage"] =>
  async function readPage(ask, pageSize, start = "0") {
    return scanned(await ask(command, start, "COUNT", pageSize), rowSize);
  };

const showItems = (rows: Buffer[][]) => rows.flat().map(showBytes);

const collections: Partial<Record<string, Collection>> = {
  list: { readPage: byIndex("LRANGE", 1), show: showItems },
  set: { readPage: byScan("SSCAN", 1), show: showItems },
  hash: { readPage: byScan("HSCAN", 2), show: showPairs },
  zset: {
    readPage: byIndex("ZRANGE", 2, "WITHSCORES"),
    show: (rows) =>
      (rows as [Buffer, Buffer][]).map(([member, score]) => ({
        member: showBytes(member),
        score: score.includes("inf") ? String(score) : toJsonNumber(String(score)),
      })),
  },
  stream: {
    // A page starts at an entry's id, so one more is read to learn the next.
    async readPage(ask, pageSize, start = "+") {
      const entries = await ask<[Buffer, Buffer[]][]>("XREVRANGE", start, "-", "COUNT", pageSize + 1);
      const rows = entries.slice(0, pageSize).map(([id, fields]) => [id, ...fields]);
      return { rows, start: entries[0]?.[0].toString(), next: entries[pageSize]?.[0].toString() };
    },
    show: (rows) => rows.map(([id, ...fields]) => ({ id: String(id), fields: showPairs(inGroups(fields, 2)) })),
  },
};

interface KeyFacts {
  type: string;
  length: number | null;
  /** The server's estimate, if it tells this account. */
  memory_bytes: number | null;
}

export interface Piece {
  value: Json;
  rowCount: number;
  next_cursor?: string;
}

/** As much of a key's value as the bounds allow, from `cursor` on. */
export async function readValue(
  ask: Ask,
  { type, length, memory_bytes }: KeyFacts,
  cursor: string | undefined,
  bounds: Bounds,
): Promise<Piece> {
  if (type === "string") return readString(ask, cursor);
  const collection = collections[type];
  if (!collection) throw callersMistake(`That key holds a ${type}, a module's type, which this tool can't read.`);
  const pageSize = pageSizeFor((memory_bytes ?? 0) / (length || 1));
  const { rows, next_cursor } = await gather((start) => collection.readPage(ask, pageSize, start), cursor, bounds);
  return { value: collection.show(rows), rowCount: rows.length, next_cursor };
}

async function readString(ask: Ask, cursor = "0"): Promise<Piece> {
  if (!/^\d{1,10}$/.test(cursor)) throw badCursor();
  const from = Number(cursor);
  const bytes = await ask<Buffer>("GETRANGE", from, from + stringPieceBytes);
  if (bytes.length <= stringPieceBytes) return { value: showBytes(bytes), rowCount: 1 };
  const piece = startOf(bytes, stringPieceBytes);
  return { value: showBytes(piece), rowCount: 1, next_cursor: String(from + piece.length) };
}
