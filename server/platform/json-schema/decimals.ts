import Big from "big.js";
import { canonicalJson } from "../canonical-json";
import { ExactNumber, type Json } from "../json";

export type JsonNumber = number | ExactNumber;

export function isJsonNumber(value: unknown): value is JsonNumber {
  return typeof value === "number" || value instanceof ExactNumber;
}

const decimal = (number: JsonNumber) => new Big(String(number));

/** Negative, zero or positive, by the digits as written. */
export function compareNumbers(a: JsonNumber, b: JsonNumber): number {
  return typeof a === "number" && typeof b === "number" ? a - b : decimal(a).cmp(decimal(b));
}

/** The number as `digits × 10^exponent`, with no trailing zero in `digits`. */
function factor(number: JsonNumber): { digits: bigint; exponent: number } {
  const { c: digits, e: leadingExponent } = decimal(number);
  return { digits: BigInt(digits.join("")), exponent: leadingExponent - digits.length + 1 };
}

/** Long division would never finish on `1e999999999`. */
export function isMultipleOf(number: JsonNumber, divisor: JsonNumber): boolean {
  const [dividend, unit] = [factor(number), factor(divisor)];
  if (dividend.digits === 0n) return true;
  if (unit.digits === 0n || dividend.exponent < unit.exponent) return false;
  // Powers of ten only supply twos and fives, and the unit has fewer of those than it has bits.
  const usefulPowers = Math.min(dividend.exponent - unit.exponent, unit.digits.toString(2).length);
  return (dividend.digits * 10n ** BigInt(usefulPowers)) % unit.digits === 0n;
}

/** The same text for values that JSON Schema calls equal, such as `1.0` and `1`. */
export function equalityKey(value: Json): string {
  return canonicalJson(value, (number) => (compareNumbers(number, 0) === 0 ? "0" : decimal(number).toExponential()));
}
