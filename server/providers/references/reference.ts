/** Points to a secret that is kept elsewhere. `text` is as it was given. */
export type Reference = { text: string } & (
  { store: "env"; name: string } | { store: "vault"; path: string; field: string }
);

export const referenceForms = "vault://<mount>/<path>#<field> or env://NAME";

// No escape, no empty segment and no `..`: what is matched against a prefix is exactly what Vault is asked for.
const segment = /^(?!\.+$)[\w.:+=~-]+$/;

export const isVaultPath = (path: string) => path.split("/").every((part) => segment.test(part));

export function parseReference(given: string): Reference | undefined {
  const text = given.trim();
  const name = /^env:\/\/([a-z_]\w{0,255})$/i.exec(text)?.[1];
  if (name) return { text, store: "env", name };
  const [, path = "", field] = /^vault:\/\/([^#/]+\/[^#]{1,500})#([\w.-]{1,256})$/i.exec(text) ?? [];
  return field && isVaultPath(path) ? { text, store: "vault", path, field } : undefined;
}

export const isReference = (text: string) => parseReference(text) !== undefined;

/** Whether a reference was meant, however badly it is written. Such a text is never sent as a secret. */
export const mentionsReference = (text: string) => /(?<![a-z\d+.-])(vault|env):\/\//i.test(text);

/** For `refine`, on a secret for which no reference is resolved. */
export const refusesReference = [
  (text: string | null | undefined) => !mentionsReference(text ?? ""),
  "points to a secret, and only a service's credential can be a reference. Give the value",
] as const;

/** A text with a reference in it, and how to put the secret in its place. */
export interface Slot {
  reference: Reference;
  fill(secret: string): string;
}

/** A reference alone, or after a scheme, as in `Token env://KEY`. */
export function slotInValue(text: string): Slot | undefined {
  const [, scheme = "", rest = ""] = /^\s*([a-z]+ +)?(.*)$/is.exec(text) ?? [];
  const reference = parseReference(rest);
  return reference && { reference, fill: (secret) => scheme + secret };
}

const withPassword = /^([a-z][a-z\d+]*:\/\/[^:/@]*:)(?:\$\{([^@}]+)\}|([^@]+))(@.+)$/i;

/** A whole address, or its password. Anywhere else in it, a secret would be shown to a name server or a log. */
export function slotInAddress(text: string): Slot | undefined {
  const whole = parseReference(text);
  if (whole) return { reference: whole, fill: (secret) => secret.trim() };
  const [, before = "", braced, bare, after = ""] = withPassword.exec(text) ?? [];
  const reference = parseReference(braced ?? bare ?? "");
  return reference && { reference, fill: (secret) => before + encodeURIComponent(secret) + after };
}

/** For `refine`, on a secret that may be a reference. */
export const admitsReference = (slotIn = slotInValue) =>
  [
    (text: string) => !mentionsReference(text) || slotIn(text) !== undefined,
    `is no valid reference. Write ${referenceForms}, with no "..", "%" or space in it`,
  ] as const;
