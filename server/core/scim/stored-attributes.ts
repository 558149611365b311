import { digest } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import { attributeOf, without, type Attributes } from "./protocol";

const maxBytes = 32 * 1024;

/** Toolgate works these out itself, and takes no password from a provider. */
const notStored = ["schemas", "id", "meta", "active", "groups", "members", "password"];

export const searchedAttributes = ["userName", "externalId"] as const;

/** A mark in the stored text that both databases can search for alike, whatever the value's letters are. */
export const searchMark = (value: string) => digest(value.toLowerCase()).slice(0, 16);

export function storeAttributes(resource: Attributes): string {
  const attributes = without(resource, notStored);
  const marks = searchedAttributes
    .map((name) => attributeOf(attributes, name))
    .flatMap((value) => (typeof value === "string" ? searchMark(value) : []));
  const text = JSON.stringify({ marks, attributes });
  if (Buffer.byteLength(text) <= maxBytes) return text;
  throw new ToolgateError(
    "TOO_LARGE",
    `The attributes are over the limit of ${maxBytes / 1024} KB. Map fewer of them.`,
  );
}

export const readAttributes = (text: string) => (JSON.parse(text) as { attributes: Attributes }).attributes;
