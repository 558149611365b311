/**
 * What a field's name says of its value:
 * - `password`, `secret`: a secret, unless it plainly is none. A password can be a number.
 * - `secrets`: an object whose members all are.
 * - `token`: a secret if it looks made by a machine.
 * - `opaque`: as often a label, so a secret only if it is long and random.
 * - `key`: most often a label. `signature`: a secret only in an address.
 * - `reference`: what an agent needs to page or to refer back.
 * - `value`: whatever its parent or its label is.
 */
export type Kind =
  | "password"
  | "secret"
  | "secrets"
  | "token"
  | "opaque"
  | "key"
  | "signature"
  | "authorization"
  | "cookie"
  | "reference"
  | "value";

/** Every name that can mark a secret holds one of these, in some letter case. A hint starts with three plain characters. */
export const nameHints = [
  ...["pass(?:_?w|_?phrase|_?code|(?![a-z]))", "pwd", "secret", "token", "key", "auth(?!or[^i])", "cookie"],
  ...[
    "credential",
    "bearer",
    "jwt",
    "codes",
    "device_?code",
    "psk",
    "jit_?config",
    "kube_?config",
    "seed_?phrase",
    "pat(?![a-z])",
    "mnemonic",
    "sig(?:nature)?(?==)",
  ],
];

const anyOf = (words: string) => `(?:${words.trim().split(/\s+/).join("|")})`;
const endsIn = (source: string) => new RegExp(`(?:^|_)${source}$`);

const valueWords = anyOf("values? val string text plaintext plain raw data");
const trailingWords = new RegExp(
  `(?:_(?:${valueWords}|${anyOf("pem b base hex json confirm(?:ation)? prod(?:uction)? dev staging test live old new")}))+$`,
);
const pagingWords = anyOf(`
  page paging pagination next prev(?:ious)? continuation continue cursor sync delta skip scroll resume marker offset
  after before from since start(?:ing)? end forward backward change seek batch stream_position sequence checkpoint`);
const harmlessWords = anyOf(`
  idempotenc[ey] dedup(?:e|lication)? client_request concurrency lock version hashed public publishable site`);
const secretKeyWords = anyOf(`
  api secret private priv access signing encryption decryption master licen[cs]e account shared auth admin hmac
  webhook subscription consumer client service_role server session write recovery`);
const opaqueKeyWords = anyOf(`
  app(?:lication)? service sdk dev(?:eloper)? bot agent integration routing stream ingest(?:ion)? insert read deploy
  root management merchant transaction security activation registration unseal crypto cipher aes jwt token
  cookie mac signature instrumentation ephemeral sse_customer live test prod(?:uction)?`);
const secretTokenWords = anyOf(
  "access refresh auth api bearer session id bot oauth personal private secret security verification reset",
);

/** The first that fits decides. Each is tried on the name in `snake_case`, without digits. */
const kinds: [RegExp, Kind | undefined][] = [
  // Flags and captions: `has_password`, `forgot_password`.
  [
    new RegExp(
      `^${anyOf("is has use uses requires? no ask without show hide allow enable forgot invalid missing num max min total")}_`,
    ),
    undefined,
  ],
  [endsIn(`(?:${pagingWords}|${harmlessWords})_?(?:token|key)s?`), "reference"],
  [
    /pass_?(?:word|wd|phrase|code)(?:_hash|_digest)?$|(?:^|_)pwd$|(?:^|_)(?:db|smtp|mail|user|admin|root|mysql|redis|ftp|proxy|auth|require|store|key)_?pass$/,
    "password",
  ],
  [
    endsIn(`(?:${pagingWords}|${anyOf("ids? [ug]uid sid e_?tag sha hash digest checksum fingerprint")})s?`),
    "reference",
  ],
  [new RegExp(`secret$|(?:^|_)${secretKeyWords}_?key$|(?:^|_)${secretTokenWords}_?token$|secret_key_base$`), "secret"],
  [endsIn("(?:(?:recovery|backup)_codes|mnemonic|seed_phrase|secret_seed|psk|jit_config)"), "secret"],
  [/^(?:next|prev(?:ious)?)_(?:(?:page|chunk|block|message|results?)_)?(?:token|ur[il]|link|href)$/, "reference"],
  [endsIn("(?:authorization|auth_header)"), "authorization"],
  [endsIn("cookies?"), "cookie"],
  [
    endsIn(
      `(?:[a-z]*tokens?|secrets|passwords|pass|credentials?|auth|bearer|jwt|kube_?config|(?:api|secret|private|access)_?keys)`,
    ),
    "token",
  ],
  [endsIn(`(?:${opaqueKeyWords}_?keys?|(?:device|auth|authorization|secret)_code|pat)`), "opaque"],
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
  if (/^key[12]$/i.test(name)) return "opaque";
  // In an environment, `STRIPE_KEY` is no label.
  return (kind === "key" || kind === "opaque") && /^[A-Z\d_]+_KEY$/.test(name) ? "token" : kind;
}

/** In a sentence, the word before can tell more: "page token", "API key". `before` is the text up to the name. */
export function kindInSentence(before: string, name: string): Kind | undefined {
  const own = kindOfName(name);
  const word = (own === "key" || own === "token") && /\b([a-z]{2,15}) $/i.exec(before.slice(-17))?.[1];
  return (word && kindOfName(`${word}_${name}`)) || own;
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
