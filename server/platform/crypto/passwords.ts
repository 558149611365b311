import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";

interface Cost {
  N: number;
  r: number;
  p: number;
}

// Of the scrypt settings that OWASP rates as equal, one that needs only 16 MB for each attempt.
const currentCost: Cost = { N: 2 ** 14, r: 8, p: 5 };

function stretch(password: string, salt: string, cost: Cost): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    // Keyboards compose the same accented letter in different ways.
    scrypt(password.normalize("NFKC"), salt, 32, cost, (error, key) => (error ? reject(error) : resolve(key)));
  });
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
