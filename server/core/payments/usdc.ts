import { z } from "zod";

const decimals = 6;

/** Exact, with at least two decimals: 1500 is "0.0015". */
export function toUsdc(micros: number | bigint): string {
  const digits = String(micros).padStart(decimals + 1, "0");
  return `${digits.slice(0, -decimals)}.${digits.slice(-decimals).replace(/0{1,4}$/, "")}`;
}

const amount = /^\$?\s*(\d{0,12})(?:\.(\d{0,6})0*)?(?:\s*usdc)?$/i;

/** An amount of USDC, as a number or as people write it. It gives millionths. */
export const usdcField = (most: number) =>
  z.union([z.string().max(50), z.number()]).transform((given, context) => {
    const [, whole = "", fraction = ""] = amount.exec(String(given).trim()) ?? [];
    const micros = Number(whole + fraction.padEnd(decimals, "0"));
    if (micros < 1 || micros > most * 10 ** decimals)
      context.addIssue(`must be an amount from 0.000001 to ${most}, such as 0.05, with at most ${decimals} decimals`);
    return micros;
  });
