import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import type { Core } from "../core";
import { toCents } from "./money";
import { postFunds } from "./post-funds";
import { checkoutCurrency } from "./stripe-account";

// A bank debit completes unpaid, and succeeds days later.
const paidEvent = z.object({
  type: z.enum(["checkout.session.completed", "checkout.session.async_payment_succeeded"]),
  data: z.object({
    object: z.looseObject({ id: z.string().regex(/^[\x21-\x7e]+$/), payment_status: z.literal("paid") }),
  }),
});

/** Credits the checkout that a verified event says is paid, once. Any other event of the account is none of ours. */
export async function creditCheckout({ database, tenants }: Core, event: unknown): Promise<{ credited: boolean }> {
  const session = paidEvent.safeParse(event).data?.data.object;
  const checkout = session && (await database.client.checkout.findUnique({ where: { sessionId: session.id } }));
  if (!session || !checkout || checkout.paidAt) return { credited: false };

  const { id, organizationId, memberId, sessionId, micros } = checkout;
  if (session.amount_total !== toCents(micros) || session.currency !== checkoutCurrency) {
    logger.warn({ sessionId }, "A paid checkout's amount or currency is not the one that was asked for");
    throw new ToolgateError(
      "CONFLICT",
      "That is not the amount or currency that this checkout asked for. Nothing was credited.",
    );
  }
  return tenants.change(organizationId, [], async (rows) => {
    // Of several deliveries that race, only one changes the row.
    const { count } = await rows.checkout.updateMany({ where: { id, paidAt: null }, data: { paidAt: new Date() } });
    if (count === 1)
      await postFunds(rows, { organizationId, memberId, kind: "card", micros: Number(micros), note: sessionId });
    return { credited: count === 1 };
  });
}
