import { hash } from "node:crypto";
import type { Database } from "@/server/platform/database/database";
import type { Report } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { newId } from "@/server/platform/ids";
import { dayMs } from "@/server/platform/limits";
import { feedbackLimits } from "../limits";

export const reportStatuses = ["open", "resolved", "dismissed"] as const;

type Subject = Pick<Report, "organizationId" | "toolName" | "reason">;

/** What one member, or the gateway, adds to a report. */
export interface Filing extends Subject {
  /** Null for the gateway. */
  memberId: string | null;
  count: number;
  description: string | null;
  logIds: string[];
  filedAt: Date;
}

/** Known without a query, so a failed call can name its report before that is stored. */
export const reportIdOf = ({ organizationId, toolName, reason }: Subject) =>
  hash("sha256", `${organizationId} ${reason} ${toolName}`).slice(0, 24);

/** Run it in a change, which takes turns with the organization's others. */
export async function fileReport(rows: ScopedTransaction, filing: Filing): Promise<Report> {
  const { organizationId, toolName, reason, memberId, count, description, logIds, filedAt } = filing;
  const id = reportIdOf(filing);
  const known = await rows.report.findUnique({ where: { id } });
  const own = { where: { reportId: id, memberId }, select: { id: true }, orderBy: { filedAt: "desc" } } as const;
  const earlier = known ? await rows.reportEntry.findMany(own) : [];
  const isNewVoice = memberId !== null && earlier.length === 0;
  // A resolved fault is not expected again. A dismissed one is, from those who reported it.
  const comesBack = known?.status === "resolved" || (known?.status === "dismissed" && isNewVoice);

  const state = {
    count: (known?.count ?? 0) + count,
    memberCount: (known?.memberCount ?? 0) + Number(isNewVoice),
    lastAt: filedAt,
    description: description ?? known?.description,
    ...(comesBack && { status: "open", reopenedAt: filedAt }),
  };
  const source = memberId === null ? "gateway" : "member";
  const report = known
    ? await rows.report.update({ where: { id }, data: state })
    : await rows.report.create({
        data: { id, organizationId, toolName, reason, source, firstAt: filedAt, ...state, status: "open" },
      });

  await rows.reportEntry.create({
    data: { id: newId(), organizationId, reportId: id, memberId, description, logIds: JSON.stringify(logIds), filedAt },
  });
  const oldest = earlier.slice(feedbackLimits.entriesKept - 1).map((entry) => entry.id);
  if (oldest.length > 0) await rows.reportEntry.deleteMany({ where: { id: { in: oldest } } });
  return report;
}

/** Of every organization. */
export async function pruneClosedReports({ client }: Database): Promise<void> {
  const before = { lt: new Date(Date.now() - feedbackLimits.closedReportDays * dayMs) };
  const where = { status: { not: "open" }, closedAt: before, lastAt: before };
  // Looking first, since a write would hold up the calls' records.
  if (await client.report.findFirst({ where, select: { id: true } })) await client.report.deleteMany({ where });
}
