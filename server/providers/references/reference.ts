/** Points to a secret that is kept elsewhere. `text` is as it was given. */
export type Reference = { text: string } & (
  { store: "env"; name: string } | { store: "vault"; path: string; field: string }
);

const referenceForms = "vault://<mount>/<path>#<field> or env://NAME";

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

/** Puts a secret in the place of each reference that a kind of text may hold. */
export type Substitute = (text: string, secretOf: (reference: Reference) => string) => string;

/** A reference alone, or after a scheme, as in `Token env://KEY`. */
export const inValue: Substitute = (text, secretOf) => {
  const [, scheme = "", rest = ""] = /^\s*([a-z]+ +)?(.*)$/is.exec(text) ?? [];
  const reference = parseReference(rest);
  return reference ? scheme + secretOf(reference) : text;
};

// Only a reference may hold what ends a login, so no part of a host or a query is taken for one.
const login = /^([^/]{1,100}:\/\/)(\$\{[^}]*\}|[^:/?#@]*)(?::(\$\{[^}]*\}|(?:vault|env):\/\/[^@]+|[^/?#@]*))?@/i;

/** A whole address, or its password or user name. Anywhere else in it, a name server or a log would see the secret. */
export const inAddress: Substitute = (text, secretOf) => {
  const whole = parseReference(text);
  if (whole) return secretOf(whole);
  const fill = (written: string) => {
    const reference = parseReference(written.replace(/^\$\{(.*)\}$/, "$1"));
    return reference ? encodeURIComponent(secretOf(reference).toWellFormed()) : written;
  };
  return text.replace(
    login,
    (_login, start: string, name: string, password?: string) =>
      `${start}${fill(name)}${password === undefined ? "" : `:${fill(password)}`}@`,
  );
};

/** A program's variable may be a secret or an address. */
export const inVariable: Substitute = (text, secretOf) => {
  const filled = inValue(text, secretOf);
  return filled === text ? inAddress(text, secretOf) : filled;
};

export const invalidReference = `is no valid reference. Write ${referenceForms}, with no "..", "%" or space in it`;

/** For `refine`, on a secret that may be a reference. */
export const admitsReference = (substitute = inValue) =>
  [(text: string) => !mentionsReference(substitute(text, () => "secret")), invalidReference] as const;
