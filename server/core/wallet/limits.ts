export const walletLimits = {
  /** Of a price, and of one x402 payment. */
  priceCents: 100_000_000,
  /** Of a grant or a spending limit. */
  amountCents: 100_000_000_000,
  /** All that an organization has put into wallets. It keeps every sum of credits, in micros, below 2^53. */
  issuedCents: 500_000_000_000,
  /** Stripe's own bounds for a payment in dollars. */
  checkoutCents: { least: 50, most: 99_999_999 },
  checkoutsPerHour: 20,
  webhookBytes: 1024 * 1024,
  /** How long after its call's timeout a hold is taken to be left by a crash. */
  holdGraceSeconds: 60,
  reportDays: 366,
} as const;
