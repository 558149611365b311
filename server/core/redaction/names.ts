/**
 * What a field's name says of its value:
 * - `password`, `secret`: a secret, unless it plainly is none. A password can be a number.
 * - `secrets`: an object whose members all are.
 * - `token`: a secret if it looks made by a machine.
 * - `key`: most often a label. `signature`: a secret only in an address.
 * - `reference`: what an agent needs to page or to refer back.
 * - `value`: whatever its parent or its label is.
 */
export type Kind =
  | "password"
  | "secret"
  | "secrets"
  | "token"
  | "key"
  | "signature"
  | "authorization"
  | "cookie"
  | "reference"
  | "value";

/** Every name that can mark a secret holds one of these, in some letter case. A hint starts with three plain characters. */
export const nameHints = [
  ...["pass(?:_?w|_?phrase|_?code|(?![a-z]))", "pwd", "secret", "token", "key", "auth(?!or[^i])", "cookie"],
  ...["credential", "bearer", "jwt", "codes", "mnemonic", "sig(?:nature)?(?==)"],
];

const anyOf = (words: string) => `(?:${words.trim().split(/\s+/).join("|")})`;
const endsIn = (source: string) => new RegExp(`(?:^|_)${source}$`);

const valueWords = anyOf("values? val string text plaintext plain raw data");
const trailingWords = new RegExp(
  `(?:_(?:${valueWords}|${anyOf("pem b base hex json confirm(?:ation)? prod(?:uction)? dev staging test live old new")}))+$`,
);
const pagingWords = anyOf(`
  page paging pagination next prev(?:ious)? continuation continue cursor sync delta skip scroll resume marker offset
  after before start(?:ing)? end forward backward change seek batch stream_position`);
const harmlessWords = anyOf(`
  idempotenc[ey] dedup(?:e|lication)? client_request concurrency lock version hashed public publishable site`);
const secretKeyWords = anyOf(`
  api secret private priv access signing encryption decryption master licen[cs]e account shared auth admin hmac
  webhook subscription consumer client service_role server session write`);
const secretTokenWords = anyOf(
  "access refresh auth api bearer session id bot oauth personal private secret security verification reset",
);

/** The first that fits decides. Each is tried on the name in `snake_case`, without digits. */
const kinds: [RegExp, Kind | undefined][] = [
  // Flags and captions: `has_password`, `forgot_password`.
  [
    new RegExp(
      `^${anyOf("is has use uses requires? show hide allow enable forgot invalid missing num max min total")}_`,
    ),
    undefined,
  ],
  [endsIn(`(?:${pagingWords}|${harmlessWords})_?(?:token|key)s?`), "reference"],
  [
    /pass_?(?:word|wd|phrase|code)(?:_hash|_digest)?$|(?:^|_)pwd$|(?:^|_)(?:db|smtp|mail|user|admin|root|mysql|redis|ftp|proxy|auth)_pass$/,
    "password",
  ],
  [
    endsIn(`(?:${pagingWords}|${anyOf("ids? [ug]uid sid e_?tag sha hash digest checksum fingerprint")})s?`),
    "reference",
  ],
  [new RegExp(`secret$|(?:^|_)${secretKeyWords}_?key$|(?:^|_)${secretTokenWords}_?token$|secret_key_base$`), "secret"],
  [endsIn("(?:(?:recovery|backup)_codes|mnemonic)"), "secret"],
  [endsIn("(?:authorization|auth_header)"), "authorization"],
  [endsIn("cookies?"), "cookie"],
  [
    endsIn(`(?:[a-z]*tokens?|secrets|passwords|pass|credentials?|auth|bearer|jwt|(?:api|secret|private|access)_?keys)`),
    "token",
  ],
  [endsIn("keys?"), "key"],
  [endsIn("sig(?:nature)?"), "signature"],
];
const valueName = new RegExp(`^(?:parameter_)?${valueWords}$`);

const maxNameLength = 80;
const maxRemembered = 5000;
const remembered = new Map<string, Kind | null>();

export function kindOfName(fullName: string): Kind | undefined {
  const name = fullName.length > maxNameLength ? fullName.slice(-maxNameLength) : fullName;
  let kind = remembered.get(name);
  if (kind === undefined) {
    kind = classify(name) ?? null;
    if (remembered.size >= maxRemembered) remembered.clear();
    // A copy, since a slice would keep its whole text in memory.
    remembered.set(structuredClone(name), kind);
  }
  return kind ?? undefined;
}

function classify(name: string): Kind | undefined {
  const words = toSnakeCase(name);
  if (valueName.test(words)) return "value";
  const stem = words.replace(trailingWords, "");
  const kind = kinds.find(([pattern]) => pattern.test(stem))?.[1];
  // In an environment, `STRIPE_KEY` is no label.
  return kind === "key" && /^[A-Z\d_]+_KEY$/.test(name) ? "token" : kind;
}

export function toSnakeCase(name: string): string {
  return name
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, "_")
    .toLowerCase()
    .replace(/[^a-z]+/g, "_")
    .replace(/^_|_$/g, "");
}

export const marksSecret = (kind: Kind | undefined) => kind === "password" || kind === "secret" || kind === "token";

/** The names under which a record keeps no text at all, since a passphrase can read as anything. */
export function isNeverRecorded(kind: Kind | undefined, name: string): boolean {
  if (kind === "token") return /(?:token|credentials?)$/i.test(name);
  return kind === "password" || kind === "secret" || kind === "authorization" || kind === "cookie";
}
