import { randomInt } from "node:crypto";
import { isUniqueViolation } from "@/server/platform/database/database";
import type { AiUse } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import type { Caller } from "../identity/caller";

export const hasAiCaps = ({ organization }: Caller) => organization.plan === "free";

/** A number of uses in a period. Only a success spends one, but each is held from its start, so none is given twice. */
export interface Cap {
  period: string;
  limit: number;
  /** The holders that will never settle, because their server died or they were deleted. */
  findAbandoned(rows: ScopedClient, held: AiUse[]): string[] | Promise<string[]>;
  /** `spent` is under the limit if the rest are held. */
  refusal(spent: number): Error;
}

/** Holds one use until `settleUse`, or throws the cap's refusal. */
export async function holdUse(rows: ScopedClient, organizationId: string, cap: Cap, holderId: string): Promise<void> {
  const { period, limit } = cap;
  for (;;) {
    const taken = await rows.aiUse.findMany({ where: { period } });
    if (taken.some((use) => use.holderId === holderId)) return;
    const free = [...Array(limit).keys()].filter((slot) => !taken.some((use) => use.slot === slot));
    if (free.length === 0) {
      const held = taken.filter(({ isSpent }) => !isSpent);
      const abandoned = await cap.findAbandoned(rows, held);
      if (abandoned.length === 0) throw cap.refusal(taken.length - held.length);
      await rows.aiUse.deleteMany({ where: { period, holderId: { in: abandoned }, isSpent: false } });
      continue;
    }
    // At random, so that callers who come together seldom want the same one.
    const slot = free[randomInt(free.length)] as number;
    try {
      await rows.aiUse.create({
        data: { organizationId, period, slot, holderId, takenAt: new Date(), isSpent: false },
      });
      return;
    } catch (error) {
      if (!isUniqueViolation(error)) throw error;
    }
  }
}

export async function settleUse(rows: ScopedClient, period: string, holderId: string, isSpent: boolean) {
  const where = { period, holderId, isSpent: false };
  await (isSpent ? rows.aiUse.updateMany({ where, data: { isSpent } }) : rows.aiUse.deleteMany({ where }));
}

export function countSpent(rows: ScopedClient, period: string): Promise<number> {
  return rows.aiUse.count({ where: { period, isSpent: true } });
}
