import { createParser } from "eventsource-parser";
import { expect } from "vitest";
import { StartupError } from "@/server/platform/errors";
import { stringifyJson } from "@/server/platform/json";
import { chunksOf, fuzz } from "@/test/support/fuzz";
import { parseAddress, unwrapAddress, writeAddress } from "./connectors/address";
import { screen } from "./connectors/clickhouse/screen";
import { parseMysql } from "./connectors/mysql/parse";
import { tokenize, usualMode } from "./connectors/mysql/tokens";
import { parsePostgres } from "./connectors/postgresql/parse";
import { sqlLimits } from "./connectors/sql/limits";
import { timeMs } from "./connectors/support/times";
import { diagnose } from "./http-failure";
import { findAmbiguity, tidyPath } from "./http/request-path";
import { eventReader } from "./mcp/http/event-reader";
import { lineReader } from "./mcp/stdio/line-reader";
import { decodeFile } from "./openapi/call/decode-file";
import { parseDocument } from "./openapi/import/parse-document";
import { readOpenApi } from "./openapi/import/read-openapi";
import { repairPattern } from "./openapi/schema/repair-pattern";
import { parsePrefixes } from "./references/prefixes";
import { inVariable } from "./references/reference";

const sql = {
  samples: [
    "WITH c AS (SELECT a, count(*) n FROM s.t WHERE b IN (1, 'x''y') GROUP BY 1) SELECT c.* FROM c JOIN u ON c.a = u.a",
    "SELECT CASE WHEN NOT a THEN -1.5e3 ELSE (SELECT 2) END /* c */ FROM t UNION ALL SELECT b FROM v ORDER BY 1 LIMIT 5;",
    "UPDATE t SET a = a + 1 WHERE b LIKE 'x%' -- c",
    "INSERT INTO t (a, b) VALUES (1, NULL)",
  ],
  pieces: [
    "NOT ",
    " + 1",
    " OR a",
    " JOIN t",
    " UNION SELECT 1",
    "(SELECT ",
    "CASE WHEN ",
    "`",
    "$$",
    "#",
    "@",
    "::int",
  ],
  maxLength: sqlLimits.statementCharacters,
};

fuzz("MySQL", {
  ...sql,
  read: (text) => parseMysql(text),
  effort: 0.5,
  check({ tokens }) {
    // The server gets the tokens, set apart, and must read the same ones.
    const written = tokens.map((token) => token.written);
    const apart = written.join(" ").replace(/ \. /g, ".");
    if (!/['"`]/.test(apart)) expect(tokenize(apart, [], usualMode).tokens.map((one) => one.written)).toEqual(written);
  },
});

fuzz("PostgreSQL", { ...sql, read: parsePostgres, effort: 0.2 });

fuzz("ClickHouse", {
  ...sql,
  read: (text) => screen(text, true),
  effort: 0.5,
  check: ({ text, kind, calls }) => expect(screen(text, true)).toEqual({ text, kind, calls }),
});

fuzz("systems' addresses", {
  read: (text) => parseAddress(unwrapAddress(text)),
  samples: ["export URL='postgresql://u:p%40s/s@db:5432/d?sslmode=require'", "redis://pw@[::1]:1,b.example/0"],
  pieces: ["${", "}", "&password=", "#"],
  maxLength: 32_768,
  check: ({ hosts, ...address }) => expect(parseAddress(writeAddress({ hosts, ...address })).hosts).toEqual(hosts),
});

fuzz("connectors' times", {
  read: (text) => timeMs(text, 1e12),
  samples: ["now - 1h30m", "1700000000.5", "2026-05-01T12:00:00Z"],
  maxLength: 50,
  check: (ms) => expect(Number.isNaN(ms) || Number.isInteger(ms)).toBe(true),
});

fuzz("secret references", {
  read: (text) => inVariable(text, () => "secret"),
  samples: ["Token vault://kv/app/db#password", "postgres://${env://USER}:vault://kv/a#b@db/d"],
  maxLength: 32_768,
});

fuzz("references' prefixes", {
  read: (text) => parsePrefixes([text]),
  samples: ["vault://kv/{organization}/*?host=db.internal:5432", "env://APP_?organization=*"],
  isRefusal: (thrown) => thrown instanceof StartupError,
});

fuzz("a plain API's paths", {
  read: (text) => findAmbiguity(tidyPath(text)) ?? new URL(tidyPath(text), "http://api.example"),
  samples: ["/users/7/caf%C3%A9", "a/b.c/%41"],
  pieces: ["..", "%2e", "%252e", "%2f", "%5c", "．", ";"],
  maxLength: 4096,
  check(url, text) {
    if (typeof url === "string") return;
    // The standard's parser finds nothing to resolve in it.
    expect([url.host, url.pathname.split("/").length]).toEqual(["api.example", tidyPath(text).split("/").length]);
  },
});

fuzz("a program's lines", {
  read(text) {
    const lines: unknown[] = [];
    chunksOf(text).forEach(lineReader(Infinity, (line) => lines.push(line)));
    return lines;
  },
  samples: ['{"id":1,"result":{}}\r\n\n{"é":"😀"}\nrest'],
  effort: 0.5,
  check: (lines, text) => expect(lines).toEqual(text.toWellFormed().split("\n").slice(0, -1)),
});

fuzz("event streams", {
  read(text) {
    const events: unknown[] = [];
    chunksOf(`${text}\n\n`).forEach(eventReader(new URL("http://upstream.example"), (event) => events.push(event)));
    return events;
  },
  samples: [': hi\r\n\r\nid: 1\revent: message\ndata: {"é":\ndata:"😀"}\n\nretry: 5\ndata\n\n'],
  pieces: ["data: x\n"],
  check(events, text) {
    const whole: unknown[] = [];
    createParser({ onEvent: ({ event, data }) => whole.push({ event, data }) }).feed(`${text.toWellFormed()}\n\n`);
    expect(events).toEqual(whole);
  },
});

fuzz("upstreams' failures", {
  read: (text) => diagnose({ status: 429, headers: { "retry-after": text }, body: Buffer.from(text) }),
  samples: ['{"error":{"message":"Rate limit reached. Try again in 1m20.5s.","retry_after":1.2}}', "<h1>Quota</h1> 30"],
});

fuzz("files as base64", {
  read: (text) => decodeFile(text, "page").bytes,
  samples: ["data:image/png;name=a%20b.png;base64,AAEC\r\n/+8=", "aGk_-w"],
  check(bytes, text) {
    const digits = text.replace(/^data:[^]*;base64,/, "").replace(/[\r\n=]/g, "");
    expect(bytes).toEqual(Buffer.from(atob(digits.replaceAll("-", "+").replaceAll("_", "/")), "latin1"));
  },
});

fuzz("schemas' patterns", {
  read: repairPattern,
  samples: ["\\A[\\w-.\\_]{1,3}\\p{L}{x}\\-]\\z"],
  check: (pattern) => pattern !== undefined && expect(() => new RegExp(pattern, "u")).not.toThrow(),
});

const description = `openapi: 3.0.0
servers: [{url: "https://{r}.example/v1", variables: {r: {default: a}}}]
paths:
  /a/{id}?x=1:
    parameters: [{name: id, in: path, style: label, schema: {type: integer, minimum: 1.0}}]
    post:
      operationId: add
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/A"}}}}
components:
  schemas:
    A: {allOf: [{properties: {a: {$ref: "#/components/schemas/A"}, b: {enum: [x], pattern: a+}}}], required: [a]}
`;

fuzz("API descriptions", {
  read: (text) => readOpenApi({ text }),
  samples: [description, stringifyJson(parseDocument(description))],
  pieces: ["null", "[]", "{}", "&x ", "*x"],
  maxLength: 64_000,
  effort: 0.5,
});
