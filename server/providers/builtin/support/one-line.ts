import { z } from "zod";

/** Text that goes into a header or a name, where a line break would start something else. */
export const oneLine = (maxLength: number) =>
  z
    .string()
    .max(maxLength)
    .refine((text) => !/[^\P{Cc}\t]|[\p{Zl}\p{Zp}]/u.test(text), "must be one line, with no control characters");
