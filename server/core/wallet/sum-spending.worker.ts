import { parentPort } from "node:worker_threads";
import type { DatabaseAddress } from "@/server/platform/database/database";
import { openReader } from "@/server/platform/database/reader";

// A year of a large organization is millions of rows, which SQLite would sum on the event loop.

export interface SpendJob {
  address: DatabaseAddress;
  organizationId: string;
  from: string;
  to: string;
  memberId?: string;
  toolName?: string;
  limit: number;
}

type Figures = Record<"credits_micros" | "usdc_micros" | "charges", number>;
type Sums = [key: string, figures: Figures][];

export type SpendSums = Record<"days" | "members" | "tools", Sums> & Record<"member_count" | "tool_count", number>;

async function sumSpending({ address, from, to, limit, ...filters }: SpendJob): Promise<SpendSums> {
  const given = (["organizationId", "memberId", "toolName"] as const).filter((column) => filters[column]);
  const values = [from, to, ...given.map((column) => filters[column] as string)];
  const reader = await openReader(address);
  async function sumBy(column: string): Promise<Sums> {
    const ofKind = (kind: string) => `SUM(CASE "kind" WHEN '${kind}' THEN "micros" ELSE 0 END)`;
    const rows = await reader.all<Record<"name" | "credits" | "usdc" | "charges", string | number>>(
      `SELECT "${column}" AS name, ${ofKind("charge")} AS credits, ${ofKind("payment")} AS usdc, SUM("entries") AS charges
       FROM "DailySpend" WHERE "day" BETWEEN ? AND ? ${given.map((name) => `AND "${name}" = ?`).join(" ")}
       GROUP BY 1 ORDER BY SUM("micros") DESC, 1`,
      values,
    );
    return rows.map(({ name, credits, usdc, charges }) => [
      String(name),
      { credits_micros: Number(credits), usdc_micros: Number(usdc), charges: Number(charges) },
    ]);
  }
  try {
    const [days, members, tools] = await Promise.all([sumBy("day"), sumBy("memberId"), sumBy("toolName")]);
    const counts = { member_count: members.length, tool_count: tools.length };
    return { days, members: members.slice(0, limit), tools: tools.slice(0, limit), ...counts };
  } finally {
    await reader.close();
  }
}

// A failure ends the worker, which the pool reports.
parentPort?.on("message", (job: SpendJob) => void sumSpending(job).then((sums) => parentPort?.postMessage(sums)));
