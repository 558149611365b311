import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { accountsByKind, creditsTally } from "@/server/platform/database/spending/moves";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { balanceOf } from "./balances";
import { walletLimits } from "./limits";
import { formatCents, formatMicros, toCents, toMicros } from "./money";

interface Funds {
  organizationId: string;
  memberId: string;
  kind: "grant" | "take_back" | "card";
  micros: number;
  authorId?: string;
  note?: string;
}

/** Puts credits into a wallet or takes them out, inside one of the organization's changes. Answers the entry's id. */
export async function postFunds(rows: ScopedTransaction, funds: Funds): Promise<string> {
  const { organizationId, memberId, kind, micros } = funds;
  const tally = { memberId, name: creditsTally };
  // One statement each, since calls move the same tally without waiting for changes.
  if (kind === "take_back") {
    const where = { ...tally, micros: { gte: micros } };
    const { count } = await rows.tally.updateMany({ where, data: { micros: { decrement: micros } } });
    if (count === 0) throw tooLittleLeft(micros, await balanceOf(rows, memberId));
  } else {
    await rows.$executeRaw`
      INSERT INTO "Tally" ("memberId", "name", "organizationId", "micros")
      VALUES (${memberId}, ${creditsTally}, ${organizationId}, ${BigInt(micros)})
      ON CONFLICT ("memberId", "name") DO UPDATE SET "micros" = "Tally"."micros" + excluded."micros"`;
  }
  const id = newId();
  await rows.ledgerEntry.create({
    data: { id, createdAt: new Date(), ...funds, ...accountsByKind[kind], isUnknown: false },
  });
  return id;
}

function tooLittleLeft(micros: number, balance: number): ToolgateError {
  const message = `That wallet has ${formatMicros(balance)} left, so ${formatMicros(micros)} can't be taken back. Nothing was changed.`;
  return new ToolgateError("INSUFFICIENT_BALANCE", message, { balance_cents: toCents(balance) });
}

export async function requireRoomFor(rows: ScopedTransaction, cents: number): Promise<void> {
  const where = { kind: { in: ["grant", "card", "take_back"] } };
  let issued = BigInt(toMicros(cents));
  for (const { kind, _sum } of await rows.ledgerEntry.groupBy({ by: "kind", where, _sum: { micros: true } }))
    issued += (_sum.micros ?? 0n) * (kind === "take_back" ? -1n : 1n);
  if (issued > toMicros(walletLimits.issuedCents))
    throw invalidArgument(
      "amount_cents",
      `would take all the credits that the organization has issued past ${formatCents(walletLimits.issuedCents)}. Take unused ones back first`,
    );
}
