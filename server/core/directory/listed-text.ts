import { z } from "zod";
import { shorten } from "@/server/platform/text";

// What strangers wrote in a public list. A bad optional field costs an entry only that field.

/** One short line, with no character that could hide or reorder the text around it. */
export const listedText = (maxLength: number) =>
  z
    .string()
    .transform((text) => {
      const line = text.replace(/[\s\p{Cc}]+/gu, " ").replace(/[\p{Cf}\p{Cs}]/gu, "");
      return shorten(line.trim(), maxLength) || undefined;
    })
    .optional()
    .catch(undefined);

export const maxAddressLength = 2048;

export const listedAddress = z.url({ protocol: /^https?$/ }).max(maxAddressLength);
