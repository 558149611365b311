import { z } from "zod";

/** One spelling for an address, wherever it was typed. */
export function normalizeEmail(email: string): string {
  return email.trim().normalize("NFC").toLowerCase();
}

export const emailField = z
  .string()
  .overwrite(normalizeEmail)
  .max(254)
  .regex(/^[^\s@\p{C}]+@[^\s@\p{C}]+$/u, "must be an email address");

export const passwordField = z.string().min(8).max(1024);
