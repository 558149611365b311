import fc from "fast-check";
import { expect, test } from "vitest";
import { restClient } from "@/test/support/clients";
import { organizationIdOf, writeRecords } from "@/test/support/records";
import { startScene } from "@/test/support/scene";

// Every answer is compared with a plain calculation over the same random records, which shares no code with the gateway.

const { gateway, url, created } = await startScene();
const { storage } = gateway;
const organizationId = await organizationIdOf(storage);
const key = { name: "Unhurried", scopes: ["all"], require_confirmation: false, rate_limit_per_minute: 1_000_000 };
const rest = restClient(url, (await created("POST /keys", key)).api_key);
const ownId = (await storage.query(`SELECT id FROM "Member"`))[0].id;

async function ask(path, input) {
  const { status, text, body } = await rest(`POST /analytics/${path}`, input);
  expect(status, text).toBe(200);
  return body;
}

const [minuteMs, hourMs, dayMs] = [60_000, 3_600_000, 86_400_000];
// In these weeks the clocks change in five of the zones: at midnight in three, and by half an hour in one.
const [firstMs, lastMs] = [Date.parse("2024-03-08T00:00Z"), Date.parse("2024-04-09T00:00Z")];
const zones = [
  ...["UTC", "Asia/Kathmandu", "Pacific/Kiritimati", "America/St_Johns", "America/Havana"],
  ...["America/Santiago", "Asia/Beirut", "Australia/Lord_Howe"],
];

const tools = ["a_list", "a_send", "B_list", "b_list", "é", "", "gone_tool"];
const members = [ownId, "m1", "m2", "m3"];
const failures = [
  { errorCode: "UPSTREAM_TIMEOUT", errorCategory: "timeout", fault: "upstream" },
  { errorCode: "UPSTREAM_ERROR", errorCategory: "unknown", fault: "upstream" },
  { errorCode: "INTERNAL_ERROR", errorCategory: "internal_error", fault: "gateway" },
  { errorCode: "INVALID_ARGUMENTS", errorCategory: "invalid_input", fault: "caller" },
  { errorCode: "INVALID_ARGUMENTS", errorCategory: "invalid_input", fault: "caller", refused: true },
  { errorCode: "PAUSED", errorCategory: "auth_error", fault: "caller", refused: true, blockedBy: "pause:writes" },
  { errorCode: "RATE_LIMITED", errorCategory: "rate_limit", fault: "caller", refused: true, blockedBy: "limit:rate" },
];

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const pick = (choices) => choices[Math.floor(random() * choices.length)];

function randomRecord(from = firstMs, to = lastMs) {
  const ms = from + Math.floor(random() * (to - from));
  const status = pick(["success", "success", "failed", "unknown"]);
  const toolName = pick(tools);
  return {
    organizationId: random() < 0.95 ? organizationId : "another",
    // Many start together, at or just before the stroke of a quarter hour.
    startedAt: new Date(pick([ms, ms, ms - (ms % (15 * minuteMs)), ms - (ms % (15 * minuteMs)) - 1])),
    memberId: pick(members),
    keyId: pick([null, "k1", "k2"]),
    channel: pick(["mcp", "rest", "dashboard"]),
    toolName,
    service: pick([null, "toolgate", "a", "b"]),
    connectionId: pick([null, "c1"]),
    sessionId: pick([null, "none", "s1"]),
    effect: pick([null, "read", "write"]),
    rule: pick([null, "role_default", "key"]),
    status,
    billable: random() < 0.6,
    durationMs: status === "unknown" ? null : pick([0, 7, random() * 5, random() * 600_000, random() * 50, null]),
    ...(status === "failed" && pick(failures)),
  };
}

const dateFormats = new Map(zones.map((timeZone) => [timeZone, new Intl.DateTimeFormat("en-CA", { timeZone })]));

const labels = {
  tool: (record) => record.toolName,
  service: (record) => record.service ?? "unknown",
  day: (record, zone) => dateFormats.get(zone).format(record.startedAt),
  member: (record) => record.memberId,
  key: (record) => record.keyId ?? "none",
  effect: (record) => record.effect ?? "none",
  refusal_code: (record) => (record.refused ? record.errorCode : "none"),
  error_code: (record) => record.errorCode ?? "none",
  error_category: (record) => record.errorCategory ?? "none",
  fault: (record) => record.fault ?? "none",
  rule: (record) => record.rule ?? "none",
  blocked_by: (record) => record.blockedBy ?? "none",
  channel: (record) => record.channel,
};

const shownMs = ({ durationMs }) => (durationMs === null ? null : Math.round(durationMs * 100) / 100);

const passes = {
  scope: (record, scope) => scope === "organization" || record.memberId === ownId,
  tool_names: (record, names) => names.length === 0 || names.includes(record.toolName),
  user_id: (record, id) => record.memberId === id,
  key_id: (record, id) => labels.key(record) === id,
  billing: (record, billing) => billing === "all" || record.billable === (billing === "billable"),
  kind: (record, kind) => (record.service === "toolgate") === (kind === "gateway"),
  refused: (record, refused) => record.refused === refused,
  status: (record, status) => record.status === status,
  connection_id: (record, id) => record.connectionId === id,
  session_id: (record, id) => record.sessionId === id,
  min_duration_ms: (record, ms) => record.durationMs !== null && shownMs(record) >= ms,
};

let records = [];

function matching({ start_time, end_time, ...filters }) {
  const [from, to, given] = [Date.parse(start_time), Date.parse(end_time), Object.entries(filters)];
  return records.filter(
    (record) =>
      record.organizationId === organizationId &&
      record.startedAt >= from &&
      record.startedAt < to &&
      given.every(([name, value]) => (passes[name] ? passes[name](record, value) : labels[name](record) === value)),
  );
}

const byText = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const countOf = (calls, test) => calls.filter(test).length;

function groupsOf(calls, labelOf) {
  const groups = new Map();
  for (const call of calls) {
    const label = labelOf(call);
    (groups.get(label) ?? groups.set(label, []).get(label)).push(call);
  }
  return [...groups].sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || byText(a, b));
}

function durationsOf(calls) {
  const sorted = calls
    .map(shownMs)
    .filter((ms) => ms !== null)
    .sort((a, b) => a - b);
  const at = (percent) => sorted[Math.ceil((sorted.length * percent) / 100) - 1] ?? null;
  return { sorted, p50: at(50), p95: at(95) };
}

const countsOf = (calls) => ({
  count: calls.length,
  success: countOf(calls, ({ status }) => status === "success"),
  failed: countOf(calls, ({ status }) => status === "failed"),
  unknown: countOf(calls, ({ status }) => status === "unknown"),
  refused: countOf(calls, ({ refused }) => refused),
  billable: countOf(calls, ({ billable }) => billable),
  non_billable: countOf(calls, ({ billable }) => !billable),
});

function statisticsOf(calls) {
  const { sorted, p50, p95 } = durationsOf(calls);
  const categories = ["rate_limit", "timeout", "invalid_input", "auth_error", "internal_error", "unknown"];
  return {
    duration_ms: {
      sample_count: sorted.length,
      missing_count: calls.length - sorted.length,
      average: sorted.length > 0 ? expect.closeTo(sorted.reduce((sum, ms) => sum + ms, 0) / sorted.length, 3) : null,
      min: sorted[0] ?? null,
      max: sorted.at(-1) ?? null,
      p50,
      p95,
      percentile_method: "nearest_rank",
    },
    errors: Object.fromEntries(categories.map((name) => [name, countOf(calls, (call) => call.errorCategory === name)])),
  };
}

async function pagesOf(path, input, maxPages = Infinity) {
  const pages = [await ask(path, input)];
  while (pages.at(-1).next_cursor && pages.length < maxPages)
    pages.push(await ask(path, { ...input, cursor: pages.at(-1).next_cursor }));
  return pages;
}

const idsOf = (calls) => calls.map(({ id }) => id);

async function checkUsage({ filters, group_by, timezone, limit }) {
  const calls = matching(filters);
  const groups = groupsOf(calls, (call) => labels[group_by](call, timezone));
  const pages = await pagesOf("usage", { ...filters, group_by, timezone, limit });
  const whole = { totals: countsOf(calls), statistics: statisticsOf(calls), total_groups: groups.length };
  for (const page of pages) expect(page).toMatchObject(whole);
  const rows = pages.flatMap((page) => page.rows);
  expect(rows).toMatchObject(groups.map(([key, own]) => ({ key, ...countsOf(own), statistics: statisticsOf(own) })));
  for (const [index, { logs_query }] of rows.entries())
    expect(idsOf(matching(logs_query.arguments))).toEqual(idsOf(groups[index][1]));
  if (rows.length > 0) await checkSearch(pick(rows).logs_query.arguments, limit, 1);
  expect(pages[0].next_steps.map((step) => matching(step.arguments).length)).toEqual(
    whole.totals.failed > 0 ? [whole.totals.failed] : [],
  );
}

async function checkSearch(filters, limit, maxPages) {
  const calls = matching(filters).sort((a, b) => b.startedAt - a.startedAt || byText(b.id, a.id));
  const pages = await pagesOf("logs/search", { ...filters, limit }, maxPages);
  for (const page of pages) expect(page.total_count).toBe(calls.length);
  expect(pages.flatMap(({ logs }) => logs.map((log) => [log.log_id, log.duration_ms]))).toEqual(
    calls.slice(0, limit * maxPages).map((call) => [call.id, shownMs(call)]),
  );
  expect(pages.at(-1).next_cursor === null).toBe(calls.length <= limit * maxPages);
}

function figuresOf(calls) {
  const { non_billable: _, ...counts } = countsOf(calls);
  const { p50, p95 } = durationsOf(calls);
  return { ...counts, failed: counts.failed - counts.refused, p50_ms: p50, p95_ms: p95 };
}

async function checkOverview({ filters, timezone }) {
  const overview = await ask("overview", { ...filters, timezone, top: 3 });
  const [start, end] = [Date.parse(filters.start_time), Date.parse(filters.end_time)];
  const previous = { start_time: new Date(2 * start - end).toISOString(), end_time: filters.start_time };
  const [calls, earlier] = [matching(filters), matching({ ...filters, ...previous })];

  for (const [period, own, totals, series] of [
    [filters, calls, overview.totals, overview.series],
    [previous, earlier, overview.previous_totals, overview.previous_series],
  ]) {
    expect(totals).toEqual(figuresOf(own));
    const bounds = [period.start_time, ...series.map((bucket) => bucket.end_time)];
    expect([...series.map((bucket) => bucket.start_time), period.end_time]).toEqual(bounds);
    const times = bounds.map(Date.parse);
    const inBucket = new Map(groupsOf(own, ({ startedAt }) => times.findLastIndex((ms) => ms <= startedAt)));
    expect(series).toMatchObject(series.map((_, index) => figuresOf(inBucket.get(index) ?? [])));
  }

  const hasFailed = (call) => call.status === "failed" && !call.refused;
  for (const [name, labelOf, counts = () => true] of [
    ["tools", labels.tool],
    ["services", labels.service],
    ["members", labels.member],
    ["error_categories", labels.error_category, hasFailed],
    ["faults", labels.fault, hasFailed],
    ["blocked", (call) => call.blockedBy ?? call.errorCode, (call) => call.refused],
  ]) {
    const top = groupsOf(calls.filter(counts), labelOf).slice(0, 3);
    const countBefore = (key) => countOf(earlier, (call) => counts(call) && labelOf(call) === key);
    expect(overview[name]).toMatchObject(
      top.map(([key, own]) => ({ key, count: own.length, previous_count: countBefore(key) })),
    );
    for (const row of overview[name]) expect(matching({ ...filters, ...row.filters })).toHaveLength(row.count);
  }
}

const oneOf = fc.constantFrom;
const someOf = (fields) =>
  fc
    .tuple(fc.record(fields), fc.subarray(Object.keys(fields), { maxLength: 2 }))
    .map(([values, names]) => Object.fromEntries(names.map((name) => [name, values[name]])));

const periods = fc
  .tuple(fc.integer({ min: 0, max: 32 * 96 }), oneOf(0, 1, 777), oneOf(1, 5 * hourMs, 2 * dayMs, 9 * dayMs, 90 * dayMs))
  .map(([quarter, offMs, lengthMs]) => {
    const start = firstMs + quarter * 15 * minuteMs + offMs - Math.floor(lengthMs / 2);
    return { start_time: new Date(start).toISOString(), end_time: new Date(start + lengthMs).toISOString() };
  });

const narrowings = someOf({
  service: oneOf("a", "unknown", "toolgate"),
  tool_names: fc.subarray(tools),
  billing: oneOf("billable", "non_billable"),
  kind: oneOf("tools", "gateway"),
  refused: fc.boolean(),
  user_id: oneOf(...members),
  key_id: oneOf("k1", "none"),
  effect: oneOf("read", "write", "none"),
  refusal_code: oneOf("INVALID_ARGUMENTS", "none"),
  error_code: oneOf("INVALID_ARGUMENTS", "none"),
  error_category: oneOf("timeout", "unknown", "none"),
  fault: oneOf("caller", "none"),
  rule: oneOf("key", "none"),
  blocked_by: oneOf("limit:rate", "none"),
  channel: oneOf("mcp", "dashboard"),
});

const questions = fc.noBias(
  fc.record({
    filters: fc
      .tuple(periods, oneOf("organization", "organization", "self"), narrowings)
      .map(([period, scope, more]) => ({ ...period, scope, ...more })),
    searchFilters: someOf({
      status: oneOf("success", "failed", "unknown"),
      connection_id: oneOf("c1"),
      session_id: oneOf("none", "s1"),
      min_duration_ms: oneOf(0, 1.005, 7, 7.001),
    }),
    group_by: oneOf("day", "day", "day", ...Object.keys(labels)),
    timezone: oneOf(...zones),
    limit: oneOf(3, 20, 100),
  }),
);

/** `disturb` changes the records before each question. They can't be put back, so a failure is not shrunk. */
const checkAll = (numRuns, disturb = async (_filters): Promise<unknown> => undefined) =>
  fc.assert(
    fc.asyncProperty(questions, async (question) => {
      const checks = [
        () => checkUsage(question),
        () => checkSearch({ ...question.filters, ...question.searchFilters }, question.limit, 3),
        () => checkOverview(question),
      ];
      for (const check of checks) await disturb(question.filters).then(check);
    }),
    { seed: numRuns, numRuns, endOnFailure: true },
  );

async function add(count, from?, to?) {
  const given = Array.from({ length: count }, () => randomRecord(from, to));
  records = records.concat(await writeRecords(storage, given));
}

const countIn = async (sql) => Number((await storage.query(sql))[0].n);
const packedCount = () => countIn(`SELECT sum("count") AS n FROM "RecordBlock" WHERE "fromMs" < ${lastMs}`);
const everything = {
  scope: "organization",
  start_time: "2024-03-01T00:00:00.000Z",
  end_time: "2024-05-01T00:00:00.000Z",
};
const slow = { timeout: 180_000 };

test("on records that are not packed", slow, async () => {
  await add(200);
  // The questions' own records would add up to enough for a block.
  await checkAll(25, () =>
    storage.query(`DELETE FROM "CallRecord" WHERE "toolName" IN ('get_tool_usage', 'search_tool_logs')`),
  );
  for (const group_by of Object.keys(labels))
    await checkUsage({ filters: everything, group_by, timezone: "UTC", limit: 20 });
  expect(await packedCount()).toBe(0);
});

test("on packed records, and while they are being packed", slow, async () => {
  await add(20_000);
  await checkUsage({ filters: everything, group_by: "tool", timezone: "UTC", limit: 20 });
  await expect.poll(packedCount, { timeout: 60_000 }).toBeGreaterThanOrEqual(matching(everything).length);
  await checkAll(24);
  for (const timezone of zones) await checkUsage({ filters: everything, group_by: "day", timezone, limit: 100 });
});

test("while packed records are added to, deleted, or lose their blocks", slow, async () => {
  await checkAll(8, async ({ start_time, end_time }) => {
    const middle = (Date.parse(start_time) + Date.parse(end_time)) / 2;
    const [from, to] = [middle - 1 - pick([0, hourMs, 3 * dayMs]), middle + 1];
    const change = pick(["add", "add", "delete", "lose"]);
    if (change === "add") await add(pick([1, 50]), from, to);
    if (change === "lose") await storage.query(`DELETE FROM "RecordBlock" WHERE "fromMs" < ${to} AND "toMs" > ${from}`);
    if (change !== "delete") return;
    const doomed = new Set(idsOf(records.filter(({ startedAt }) => startedAt >= from && startedAt < to)).slice(0, 200));
    records = records.filter(({ id }) => !doomed.has(id));
    await storage.query(`DELETE FROM "CallRecord" WHERE id IN ('${[...doomed].join("', '")}')`);
    await storage.query(`INSERT INTO "StaleSpan" VALUES ('${random()}', '${organizationId}', ${from}, ${to})`);
  });
  const staleCount = async () => {
    await ask("usage", everything);
    return countIn(`SELECT count(*) AS n FROM "StaleSpan" s JOIN "RecordBlock" b USING ("organizationId")
       WHERE s."fromMs" < b."toMs" AND b."fromMs" < s."toMs" AND s."toMs" < ${lastMs}`);
  };
  await expect.poll(staleCount, { timeout: 60_000, interval: 200 }).toBe(0);
  await checkUsage({ filters: everything, group_by: "member", timezone: "UTC", limit: 20 });
});
