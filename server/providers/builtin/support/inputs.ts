import { z } from "zod";

/** Text that says something. It is sent as it was given. */
export const text = z.string().min(1);

/** An id or a name, as pasted. */
export const identifier = z.string().trim().min(1).max(500);

/** As a `pattern` in the schema, it would be tried before the value is trimmed, and fail without `message`. */
export const matching = (pattern: RegExp, message: string, base = identifier) =>
  base.refine((given) => pattern.test(given), message);

export const webAddress = z.url({ protocol: /^https?$/, error: "must be an http or https address" });

const isoTime = z.union([
  z.iso.date(),
  z.iso.datetime({ offset: true }),
  z.iso.datetime({ offset: true, precision: -1 }),
]);

// Times are checked by refinements, since zod's own patterns would cost a model hundreds of tokens.

export const day = matching(z.regexes.date, "must be a date such as 2027-01-31").describe("YYYY-MM-DD.");

/** Comes out in UTC. */
export const instant = z
  .string()
  .trim()
  .refine(
    (given) => isoTime.safeParse(given).success,
    "must be a date such as 2027-01-31, or a time with its zone such as 2027-01-31T09:00:00Z",
  )
  .transform((given) => new Date(given).toISOString().replace(".000Z", "Z"));

export const paging = {
  limit: z.int().min(1).max(100).default(20),
  cursor: z
    .string()
    .trim()
    .min(1)
    .max(4096)
    .optional()
    .describe("The last page's next_cursor. Keep the other arguments the same."),
};

/** The input of an update: what names its target, and at least one of `changes`. */
export function updateInput<Target extends z.ZodRawShape, Changes extends z.ZodRawShape>(
  target: Target,
  changes: Changes,
) {
  const names = Object.keys(changes);
  return z
    .strictObject({ ...target, ...z.object(changes).partial().shape })
    .refine((args) => names.some((name) => name in args), `must change one of ${names.join(", ")}`);
}
