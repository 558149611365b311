import { z } from "zod";
import { newParsingBudget, parseAddresses, writeAddress } from "@/server/platform/addresses";

const maxRecipients = 500;

// Anything else needs quotes, and without them would be read as another address.
const unquotedLocalPart = /^[^\s"(),:;<>@[\\\]]+$/;

/**
 * The addresses as parameter policies read them. Only these go upstream, never the caller's own text, so no difference
 * between two parsers can add a recipient.
 */
function readAddresses(texts: string[], context: z.RefinementCtx): string[] {
  const budget = newParsingBudget();
  const lists = texts.map((text) => (text.trim() === "" ? [] : parseAddresses(text.trim(), budget)));
  if (!lists.every((list) => list?.every(({ local }) => unquotedLocalPart.test(local))))
    context.addIssue("must hold only addresses, written as a@example.com or Name <a@example.com>, with commas between");
  const addresses = new Set(lists.flatMap((list) => list?.map(writeAddress) ?? []));
  if (addresses.size > maxRecipients) context.addIssue(`may hold at most ${maxRecipients} addresses`);
  return [...addresses];
}

/** One text, as in a mail's header. */
export const addressLine = z
  .string()
  .max(32_000)
  .transform((text, context) => ({ text, addresses: readAddresses([text], context) }));

export const addressList = z.array(z.string().max(500)).max(maxRecipients).transform(readAddresses);

export const oneAddress = z
  .string()
  .max(500)
  .transform((text, context) => {
    const [address = "", ...more] = readAddresses([text], context);
    if (address === "" || more.length > 0) context.addIssue("must be one email address");
    return address;
  });
