import { randomBytes, scrypt, timingSafeEqual, type ScryptOptions } from "node:crypto";
import { promisify } from "node:util";
import { Semaphore } from "async-mutex";
import { megabyte } from "../limits";

const scryptAsync = promisify<string, string, number, ScryptOptions, Buffer>(scrypt);

interface Cost {
  N: number;
  r: number;
  p: number;
}

// 40 MB, and stronger than OWASP's 32 MB setting. Once glibc has freed a block of under 32 MB, it lets each thread keep
// twice that much unused, for good. Earlier hashes have N = 2 ** 14, r = 8 and p = 5, which is the same work.
const currentCost: Cost = { N: 2 ** 15, r: 10, p: 2 };
const maxmem = 64 * megabyte;
const turns = new Semaphore(2);

function stretch(password: string, salt: string, cost: Cost): Promise<Buffer> {
  // Keyboards compose the same accented letter in different ways.
  return turns.runExclusive(() => scryptAsync(password.normalize("NFKC"), salt, 32, { ...cost, maxmem }));
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("base64url");
  const key = await stretch(password, salt, currentCost);
  return ["scrypt", currentCost.N, currentCost.r, currentCost.p, salt, key.toString("base64url")].join("$");
}

/** Takes as long with no stored hash as with one, so timing doesn't tell which accounts exist. */
export async function isPasswordCorrect(password: string, storedHash: string | undefined): Promise<boolean> {
  if (storedHash === undefined) return hashPassword(password).then(() => false);
  const [, N, r, p, salt = "", key = ""] = storedHash.split("$");
  const attempt = await stretch(password, salt, { N: Number(N), r: Number(r), p: Number(p) });
  return timingSafeEqual(attempt, Buffer.from(key, "base64url"));
}
