import { z } from "zod";

/** What a call's answer and its record say of an x402 payment. It never holds the signature. */
export const receiptShape = z.object({
  status: z
    .enum(["settled", "unconfirmed", "not_sent"])
    .describe("settled: the seller says so. unconfirmed: it has the authorization, which counts as spent."),
  amount_usdc: z.string(),
  network: z.string(),
  asset: z.string(),
  payer: z.string(),
  pay_to: z.string(),
  nonce: z.string().describe("The authorization's. The asset's authorizationState tells whether it was used."),
  valid_before: z.string(),
  transaction: z.string().optional(),
});

export type Receipt = z.output<typeof receiptShape>;
