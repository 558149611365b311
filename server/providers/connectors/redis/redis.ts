import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { toJsonNumber, type Json, type JsonObject } from "@/server/platform/json";
import type { Deadline } from "@/server/platform/outbound/exchange";
import { toolsFor, type Connector } from "../connector";
import { bytesField, readBytes, showBytes } from "../support/bytes";
import { orNothing } from "../support/refusals";
import { listed } from "../support/rows";
import { oneNodeOnly, RedisLink, type Word } from "./link";
import { gather, scanned } from "./pages";
import { lengthCommands, readValue } from "./values";

const tool = toolsFor<RedisLink>();

// One spelling for each key, so that a parameter policy on `key` can't be passed by encoding it.
const key = bytesField
  .refine(
    (given) => typeof given === "string" || typeof showBytes(readBytes(given)) !== "string",
    "is text, so give it as a string",
  )
  .describe("The key's exact name. One that is no text is given as { base64 }.");
const cursor = z.string().trim().optional().describe("The `next_cursor` of the call before, to go on from there.");
const ttlSeconds = z.int().min(1).max(10_000_000_000);
const goOn = "Call again with `cursor` set to the result's `next_cursor`.";

async function describeKey(link: RedisLink, name: Buffer, deadline: Deadline) {
  const [type, ttl, memory] = await Promise.all([
    link.send<string>(deadline, "TYPE", name),
    link.send<number>(deadline, "TTL", name),
    link.send<number | null>(deadline, "MEMORY", "USAGE", name).catch(orNothing),
  ]);
  if (type === "none") return undefined;
  const lengthCommand = lengthCommands[type];
  const length = lengthCommand ? await link.send<number>(deadline, lengthCommand, name) : null;
  return { type, ttl_seconds: ttl < 0 ? null : ttl, length, memory_bytes: memory ?? null };
}

const numberOrText = (text: string): Json => (/^-?(0|[1-9]\d*)(\.\d+)?$/.test(text) ? toJsonNumber(text) : text);

/** `a=1,b=2`, as Redis writes a client or a line of statistics. */
const readPairs = (text: string, separator: string): JsonObject =>
  Object.fromEntries(
    text.split(separator).map((pair) => {
      const [name = "", ...value] = pair.split("=");
      return [name, numberOrText(value.join("="))];
    }),
  );

async function readInfo(link: RedisLink, deadline: Deadline, ...section: string[]) {
  const text = String(await link.send<Buffer>(deadline, "INFO", ...section));
  const sections = text.split(/^# /m).slice(1);
  return Object.fromEntries(
    sections.map((lines) => {
      const [title = "", ...rest] = lines.trim().split("\r\n");
      const fields = rest.map((line) => {
        const [name = "", value = ""] = line.split(/:(.*)/);
        return [name, /^\w+=/.test(value) ? readPairs(value, ",") : numberOrText(value)];
      });
      return [title.toLowerCase(), Object.fromEntries(fields) as JsonObject];
    }),
  );
}

const reads = [
  tool({
    action: "get",
    description:
      "Read the value of one Redis key of any type: string, hash, list, set, sorted set (lowest score first) or " +
      "stream (newest first). A long value comes in pieces, with `next_cursor`. Bytes that are no text come as { base64 }.",
    effect: "read",
    rows: true,
    input: z.strictObject({ key, cursor }),
    async run(link, args, bounds) {
      const name = readBytes(args.key);
      const found = await describeKey(link, name, bounds.deadline);
      if (!found) return { result: { key: args.key, exists: false, value: null } };
      const ask = <Reply>(command: string, ...words: Word[]) =>
        link.send<Reply>(bounds.deadline, command, name, ...words);
      const { rowCount, value, next_cursor } = await readValue(ask, found, args.cursor, bounds);
      const result = { key: args.key, exists: true, ...found, ...(next_cursor && { next_cursor }), value };
      return { result, cut: next_cursor ? { rowCount, hint: goOn } : undefined };
    },
  }),
  tool({
    action: "scan_keys",
    description:
      "List or find Redis keys by pattern and type, without blocking the server. " +
      "The list is whole only once a call answers no `next_cursor`, and may name a key twice.",
    effect: "read",
    rows: true,
    input: z.strictObject({
      pattern: z.string().min(1).max(1000).default("*").describe("A glob, such as `session:*`."),
      type: z.enum(["string", "hash", "list", "set", "zset", "stream"]).optional(),
      cursor,
    }),
    async run(link, { pattern, type, cursor }, bounds) {
      // A page is smaller than an answer, so that a scan moves on even if each one is given again.
      const count = Math.min(1000, Math.max(100, bounds.maxRows >> 1));
      const options = ["MATCH", pattern, "COUNT", count, ...(type ? ["TYPE", type] : [])];
      const readPage = async (start = "0") => scanned(await link.send(bounds.deadline, "SCAN", start, ...options), 1);
      const { rows, next_cursor } = await gather(readPage, cursor, bounds);
      const result = { ...(next_cursor && { next_cursor }), keys: rows.flat().map(showBytes) };
      return { result, cut: next_cursor ? { rowCount: rows.length, hint: goOn } : undefined };
    },
  }),
  tool({
    action: "describe_key",
    description: "Show a Redis key's type, time to live (TTL), length and memory use, without reading its value.",
    effect: "read",
    input: z.strictObject({ key }),
    async run(link, args, { deadline }) {
      const found = await describeKey(link, readBytes(args.key), deadline);
      return { result: { key: args.key, exists: !!found, ...found } };
    },
  }),
  tool({
    action: "info",
    description:
      "Show the Redis server's health and statistics: memory, evictions, hits and misses, " +
      "connections, replication, persistence and keys per database.",
    effect: "read",
    input: z.strictObject({
      section: z
        .string()
        .trim()
        .regex(/^\w{1,50}$/, "must be one section's name")
        .optional()
        .describe("Such as memory, stats, clients, replication, keyspace, commandstats or all."),
    }),
    async run(link, { section }, { deadline }) {
      const result = await readInfo(link, deadline, ...(section ? [section] : []));
      if (Object.keys(result).length > 0) return { result };
      throw new ToolgateError("INVALID_ARGUMENTS", `Redis has no section \`${section}\`. Give \`all\` to see them.`);
    },
  }),
  tool({
    action: "slow_log",
    description: "List the slowest recent Redis commands from the slow log, newest first, with duration and client.",
    effect: "read",
    rows: { usual: 50, most: 1000 },
    input: z.strictObject({}),
    async run(link, _args, bounds) {
      type Entry = [id: number, at: number, microseconds: number, command: Buffer[], address?: Buffer, name?: Buffer];
      const entries = await link.send<Entry[]>(bounds.deadline, "SLOWLOG", "GET", bounds.maxRows + 1);
      const rows = entries.map(([id, at, microseconds, command, address, name]) => ({
        id,
        time: new Date(at * 1000).toISOString(),
        duration_ms: microseconds / 1000,
        command: command.map(showBytes),
        client: address?.toString() ?? null,
        client_name: name?.toString() ?? null,
      }));
      return listed("entries", rows, bounds);
    },
  }),
  tool({
    action: "list_clients",
    description:
      "List the clients connected to Redis, those that use the most memory first: " +
      "address, user, age and idle time in seconds, last command and buffers.",
    effect: "read",
    rows: { usual: 100, most: 5000 },
    input: z.strictObject({}),
    async run(link, _args, bounds) {
      const lines = String(await link.send<Buffer>(bounds.deadline, "CLIENT", "LIST"));
      const shown = ["id", "addr", "name", "user", "db", "age", "idle", "flags", "cmd", "qbuf", "omem", "tot-mem"];
      const clients = lines
        .trim()
        .split("\n")
        .map((line) => readPairs(line, " "))
        .sort((a, b) => Number(b["tot-mem"]) - Number(a["tot-mem"]))
        .map((client) => Object.fromEntries(shown.map((name) => [name, client[name] ?? null])));
      return listed("clients", clients, bounds, { total: clients.length });
    },
  }),
];

const writes = [
  tool({
    action: "set",
    description:
      "Set a Redis key to a string. It replaces a value of any type, and drops the key's TTL unless " +
      "`ttl_seconds` or `keep_ttl` is given. A write: it needs confirmation.",
    effect: "write",
    input: z
      .strictObject({
        key,
        value: bytesField.describe("Text, or { base64 } for other bytes."),
        ttl_seconds: ttlSeconds.optional(),
        keep_ttl: z.boolean().default(false),
        only_if: z.enum(["missing", "exists"]).optional().describe("Otherwise nothing is written."),
      })
      .refine(({ keep_ttl, ttl_seconds }) => !keep_ttl || ttl_seconds === undefined, {
        path: ["keep_ttl"],
        error: "can't be given with `ttl_seconds`",
      }),
    async run(link, { key, value, ttl_seconds, keep_ttl, only_if }, { deadline }) {
      const options = [
        ...(ttl_seconds ? ["EX", ttl_seconds] : []),
        ...(keep_ttl ? ["KEEPTTL"] : []),
        ...(only_if ? [only_if === "missing" ? "NX" : "XX"] : []),
      ];
      const reply = await link.send<string | null>(deadline, "SET", readBytes(key), readBytes(value), ...options);
      return { result: { key, written: reply !== null } };
    },
  }),
  tool({
    action: "delete",
    description: "Delete one Redis key by its exact name, as to clear a cache entry. A write: it needs confirmation.",
    effect: "write",
    input: z.strictObject({ key }),
    async run(link, { key }, { deadline }) {
      // Unlike DEL, it frees a large value without blocking the server.
      return { result: { key, deleted: (await link.send<number>(deadline, "UNLINK", readBytes(key))) === 1 } };
    },
  }),
  tool({
    action: "expire",
    description: "Set or remove a Redis key's time to live (TTL). A write: it needs confirmation.",
    effect: "write",
    input: z.strictObject({
      key,
      ttl_seconds: ttlSeconds.nullable().describe("From now. With null, it never expires."),
    }),
    async run(link, { key, ttl_seconds }, { deadline }) {
      const command = ttl_seconds === null ? ["PERSIST", readBytes(key)] : ["EXPIRE", readBytes(key), ttl_seconds];
      return { result: { key, changed: (await link.send<number>(deadline, ...command)) === 1 } };
    },
  }),
];

export const connector: Connector<RedisLink> = {
  open: (site) => new RedisLink(site),
  close: (link) => link.close(),
  async test(link, deadline) {
    await link.send(deadline, "PING").catch(orNothing);
    const server = (await readInfo(link, deadline, "server").catch(orNothing))?.server;
    const version = server?.valkey_version ?? server?.redis_version;
    return {
      version: typeof version === "string" ? version : undefined,
      connected_as: link.address.username || "default",
      warnings: server?.redis_mode === "cluster" ? [oneNodeOnly] : [],
    };
  },
  tools: [...reads, ...writes],
};
