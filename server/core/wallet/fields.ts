import { z } from "zod";
import { requireAction } from "../access/actions";
import { requireMember } from "../identity/load-callers";
import { idField, listedOnlyWith } from "../operations/fields";
import { overwrites, reads, type OperationContext } from "../operations/operation";
import { walletLimits } from "./limits";
import { toCents, toMicros } from "./money";
import { byLimit } from "./spending-limits";

export const readsOwn = { scope: "integrations:read", action: null, annotations: reads } as const;
export const readsSpending = { scope: "admin", action: "spending:Read", annotations: reads } as const;
export const managesSpending = { scope: "admin", action: "spending:Manage", annotations: overwrites } as const;

export const otherMemberField = (action: "spending:Read" | "spending:Manage") =>
  idField.optional().describe("Default: you.").register(listedOnlyWith, { action });

/** The caller, or the member whom they name and may see. */
export async function memberInSight({ caller, rows }: OperationContext, id = caller.member.id): Promise<string> {
  if (id === caller.member.id) return id;
  requireAction(caller, "spending:Read");
  // A removed member keeps their wallet.
  if ((await rows.member.count({ where: { id } })) === 0) await requireMember(rows, id);
  return id;
}

const limitField = z
  .number()
  .min(0)
  .refine((cents) => cents <= walletLimits.amountCents, `must be at most ${walletLimits.amountCents}`)
  .refine((cents) => toCents(toMicros(cents)) === cents, "must have at most four decimals")
  .nullable()
  .optional();

export const limitEditFields = byLimit(() => limitField);
export const limitsShape = z.object(byLimit(() => z.number().nullable().describe("Null is no limit.")));

export const spentShape = {
  spent_today_cents: z.number().describe("Credits and USDC since 00:00 UTC, with what is held for running calls."),
  spent_this_month_cents: z.number(),
};

export const balanceShape = {
  balance_cents: z.int().describe("What is left to spend."),
  held_cents: z.int().describe("Set aside for running calls, and not in the balance."),
};
