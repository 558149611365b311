import { Worker } from "node:worker_threads";
import { z } from "zod";
import { accountsByKind, periodsOf, type EntryKind } from "@/server/platform/database/spending/moves";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { dayMs } from "@/server/platform/limits";
import { WorkerPool } from "@/server/platform/worker-pool";
import { findRefusal } from "../access/actions";
import { idField, lineField } from "../operations/fields";
import { defineOperation, type OperationContext } from "../operations/operation";
import { memberInSight, readsOwn, readsSpending } from "./fields";
import { walletLimits } from "./limits";
import type { SpendJob, SpendSums } from "./sum-spending.worker";

const entryKinds = Object.keys(accountsByKind) as [EntryKind, ...EntryKind[]];
const memberField = idField.optional().describe("Default: everyone, or without spending:Read, you.");

/** Undefined is the whole organization. */
async function whoseFigures(context: OperationContext, id: string | undefined): Promise<string | undefined> {
  return id === undefined && !findRefusal(context.caller, readsSpending) ? undefined : memberInSight(context, id);
}

async function namesOf({ rows }: OperationContext, ids: string[]): Promise<Map<string | null, string>> {
  const found = await rows.member.findMany({
    where: { id: { in: [...new Set(ids)] } },
    select: { id: true, name: true },
  });
  return new Map(found.map(({ id, name }) => [id, name]));
}

const entry = z.object({
  entry_id: z.string(),
  created_at: z.string(),
  kind: z.enum(entryKinds),
  user_id: z.string(),
  user_name: z.string(),
  debit_account: z.string().describe("Where the amount came from. `wallet` is this member's."),
  credit_account: z.string().describe("Where it went."),
  amount_micros: z.int().describe("In millionths of a dollar."),
  tool_name: z.string().optional(),
  execution_id: z.string().optional(),
  author_name: z.string().optional(),
  note: z.string().optional(),
  outcome_unknown: z.literal(true).optional().describe("The call was cut off, and may not have taken effect."),
});

export const listLedgerEntries = defineOperation({
  name: "list_ledger_entries",
  description: "List the ledger, newest first: grants, card payments, charges for calls, and x402 payments.",
  route: "GET /spending/ledger",
  input: z.strictObject({
    user_id: memberField,
    kind: z.enum(entryKinds).optional(),
    cursor: idField.optional().describe("The last answer's next_cursor."),
    limit: z.int().min(1).max(200).default(50),
  }),
  output: z.object({ entries: z.array(entry), next_cursor: z.string().nullable() }),
  ...readsOwn,
  async run(context, { user_id, kind, cursor, limit }) {
    const memberId = await whoseFigures(context, user_id);
    // Kind by kind, so that each is a short walk of an index, however many charges lie between two grants.
    const lists = await Promise.all(
      (kind ? [kind] : entryKinds).map((one) =>
        context.rows.ledgerEntry.findMany({
          where: { memberId, kind: one, id: { lt: cursor } },
          orderBy: { id: "desc" },
          take: limit + 1,
        }),
      ),
    );
    const found = lists.flat().sort((a, b) => (a.id < b.id ? 1 : -1));
    const page = found.slice(0, limit);
    const names = await namesOf(
      context,
      page.flatMap((row) => [row.memberId, row.authorId ?? row.memberId]),
    );
    return {
      entries: page.map((row) => ({
        entry_id: row.id,
        created_at: row.createdAt.toISOString(),
        kind: row.kind as EntryKind,
        user_id: row.memberId,
        user_name: names.get(row.memberId) ?? "",
        debit_account: row.debit,
        credit_account: row.credit,
        amount_micros: Number(row.micros),
        tool_name: row.toolName ?? undefined,
        execution_id: row.executionId ?? undefined,
        author_name: names.get(row.authorId),
        note: row.note ?? undefined,
        outcome_unknown: row.isUnknown || undefined,
      })),
      next_cursor: found.length > limit ? (page.at(-1)?.id ?? null) : null,
    };
  },
});

const figures = z.object({
  credits_micros: z.int().describe("In millionths of a dollar."),
  usdc_micros: z.int(),
  charges: z.int().describe("A call that cost both credits and USDC counts twice."),
});
const nothing = { credits_micros: 0, usdc_micros: 0, charges: 0 };

const dayField = z.string().trim().pipe(z.iso.date("must be a day, such as 2027-01-31"));
const dayAt = (ms: number) => periodsOf(new Date(ms)).daily;

const pool = new WorkerPool<SpendJob, SpendSums>(
  () => new Worker(new URL("./sum-spending.worker.js", import.meta.url)),
  {
    workers: 1,
    heldBytes: Infinity,
    jobMs: 30_000,
    idleMs: 3000,
  },
);

export const getSpending = defineOperation({
  name: "get_spending",
  description: "Sum what was spent, in credits and in USDC, by day, member and tool. Days are in UTC.",
  route: "GET /spending",
  input: z.strictObject({
    days: z.int().min(1).max(walletLimits.reportDays).optional().describe("How many, up to `to`. Default: 30."),
    from: dayField.optional().describe("In place of `days`."),
    to: dayField.optional().describe("Included. Default: today."),
    user_id: memberField,
    tool_name: lineField(256).min(1).optional(),
    limit: z.int().min(1).max(200).default(20).describe("How many members and tools, from the highest spend."),
  }),
  output: z.object({
    from: z.string(),
    to: z.string(),
    total: figures,
    days: z.array(figures.extend({ day: z.string() })),
    members: z.array(figures.extend({ user_id: z.string(), name: z.string() })),
    member_count: z.int(),
    tools: z.array(figures.extend({ tool_name: z.string() })),
    tool_count: z.int(),
  }),
  ...readsOwn,
  async run(context, { user_id, tool_name: toolName, limit, ...period }) {
    if (period.days && period.from) throw invalidArgument("days", "can't be given with `from`");
    const { to = dayAt(Date.now()), days: wanted = 30 } = period;
    const { from = dayAt(Math.max(0, Date.parse(to) - (wanted - 1) * dayMs)) } = period;
    const length = (Date.parse(to) - Date.parse(from)) / dayMs + 1;
    if (length < 1 || length > walletLimits.reportDays)
      throw invalidArgument("from", `must be no later than \`to\`, and within ${walletLimits.reportDays} days of it`);
    const memberId = await whoseFigures(context, user_id);
    const { kind, location } = context.core.database;
    const organizationId = context.caller.organization.id;
    const job = { address: { kind, location }, organizationId, from, to, memberId, toolName, limit };
    const { days, members, tools, ...counts } = await pool.run(job, [], 0);

    const byDay = new Map(days);
    const names = await namesOf(
      context,
      members.map(([id]) => id),
    );
    const total = { ...nothing };
    for (const sums of byDay.values()) for (const name of figures.keyof().options) total[name] += sums[name];
    return {
      ...{ from, to, total },
      days: Array.from({ length }, (_, index) => {
        const day = dayAt(Date.parse(from) + index * dayMs);
        return { day, ...(byDay.get(day) ?? nothing) };
      }),
      members: members.map(([id, sums]) => ({ user_id: id, name: names.get(id) ?? "", ...sums })),
      tools: tools.map(([tool_name, sums]) => ({ tool_name, ...sums })),
      ...counts,
    };
  },
});
