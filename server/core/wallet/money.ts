// Amounts are kept in micros, millionths of a dollar. That is USDC's own unit, so it adds to cents with no rounding.

const microsPerCent = 10_000;

export const toMicros = (cents: number) => Math.round(cents * microsPerCent);

export const toCents = (micros: number | bigint) => Number(micros) / microsPerCent;

/** With two decimals, or as many more as it takes to be exact. */
export function formatMicros(micros: number): string {
  const size = Math.abs(micros);
  const fraction = size % 1_000_000;
  const dollars = String((size - fraction) / 1_000_000).replace(/\B(?=(\d{3})+$)/g, ",");
  const decimals = String(fraction)
    .padStart(6, "0")
    .replace(/0{1,4}$/, "");
  return `${micros < 0 ? "-" : ""}$${dollars}.${decimals}`;
}

export const formatCents = (cents: number) => formatMicros(toMicros(cents));
