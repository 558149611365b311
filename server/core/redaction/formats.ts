import { kindInSentence } from "./names";
import { searchFrom, type Span } from "./spans";
import { isOpaque, isStandIn, looksMachineMade } from "./values";

// Secrets that tell themselves by their form. A pattern can start only where a run of its own characters starts, so
// no part of a text is read twice.

const alnum = "[A-Za-z\\d]";
const urlSafe = "[\\w-]";

/** The rule's name, the ways in which a key starts, and the rest of it. */
const vendorKeys: [rule: string, prefixes: string, rest: string][] = [
  [
    "toolgate_key",
    ["", "scim", ..."abcdefghijklmnopqrstuvwxyz".split("")].map((use) => `tg${use}_`).join(" "),
    `${urlSafe}{43}`,
  ],
  ["github_token", "ghp_ gho_ ghu_ ghs_ ghr_", `${alnum}{30,}`],
  ["github_token", "github_pat_", "\\w{40,}"],
  ["gitlab_token", "glpat- glptt- gldt- glrt- gloas-", `${urlSafe}{20,}`],
  ["stripe_key", "sk_live_ sk_test_ rk_live_ rk_test_", `${alnum}{16,}`],
  ["webhook_secret", "whsec_", "[A-Za-z\\d+/=]{24,}"],
  ["slack_token", "xox[abeprsc]- xapp-", "\\d[A-Za-z\\d-]{16,}"],
  ["anthropic_key", "sk-", `ant-${urlSafe}{24,}`],
  ["openai_key", "sk-", `(?:(?:proj|admin|svcacct|or)-${urlSafe}{8,}|${alnum}{16,})`],
  ["openai_key", "ek_", "[\\da-f]{32}\\b"],
  ["google_key", "AIza", `${urlSafe}{35}(?![\\w+/-])`],
  ["google_token", "ya29\\.", `${urlSafe}{20,}(?:\\.${urlSafe}{20,})?`],
  ["google_client_secret", "GOCSPX-", `${urlSafe}{24,}`],
  ["aws_key", "AKIA ASIA", "[A-Z\\d]{16}(?![\\w+/])"],
  ["sendgrid_key", "SG\\.", `${urlSafe}{22}\\.${urlSafe}{43}`],
  ["npm_token", "npm_", `${alnum}{36,}`],
  ["pypi_token", "pypi-", `Ag${urlSafe}{50,}`],
  ["hugging_face_token", "hf_", `${alnum}{34,}`],
  ["shopify_token", "shp(?:at|ca|pa|ss)_", `${alnum}{32,}`],
  ["digitalocean_token", "doo_v1_ dop_v1_ dor_v1_", `${alnum}{64}`],
  ["linear_key", "lin_(?:api|oauth)_", `${alnum}{32,}`],
  ["notion_token", "ntn_ secret_", `${alnum}{43,}`],
  ["vault_token", "hvs\\. hvb\\.", `${urlSafe}{24,}`],
  ["grafana_token", "glsa_", "\\w{40,}"],
  ["atlassian_token", "ATATT3", "[\\w=-]{100,}"],
  ["databricks_token", "dapi", "[a-f\\d]{32}\\b"],
  ["supabase_key", "sbp_ sb_secret_", `${urlSafe}{30,}`],
  ["docker_token", "dckr_pat_", `${urlSafe}{24,}`],
  ["groq_key", "gsk_", `${alnum}{48,}`],
  ["google_token", "1//0", `${urlSafe}{40,}`],
  ["mailgun_key", "key-", "[\\da-f]{32}(?![\\w-])"],
  ["airtable_token", "pat", `${alnum}{14}\\.[\\da-f]{64}`],
  ["hubspot_token", "pat-", "[a-z]{2}\\d-[\\da-f-]{36}"],
  ["age_key", "AGE-SECRET-KEY-1", `${alnum}{58}`],
  // A PEM private key in base64, as Kubernetes and Google's service accounts hold it.
  [
    "private_key",
    "LS0tLS1CRUdJTi",
    "B(?:QUklWQVRF|SU0EgUFJJVkFURS|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZBVEU)[A-Za-z\\d+/=]{40,}",
  ],
  ["circleci_token", "CCIPAT_ CCIPRJ_", "\\w{60,}"],
  ["heroku_token", "HRKU-", `${urlSafe}{36,}`],
  ["square_token", "sq0atp- sq0csp-", `${urlSafe}{22,}`],
  ["brevo_key", "xkeysib-", `${urlSafe}{64,}`],
  ["sentry_token", "sntrys_ sntryu_", "[\\w+/=]{40,}"],
  ["planetscale_token", "pscale_tkn_ pscale_pw_", `${urlSafe}{32,}`],
  [
    "api_key",
    "sk- sk_ xai- pplx- nvapi- tvly- r8_ lsv2_ phx_ figd_ PMAK- NRAK- rubygems_ glc_ pul- tskey- dp\\.pt\\. dp\\.st\\. nfp_ rnd_ pcsk_ bkua_",
    `(?=${urlSafe}{0,40}?\\d)(?=${urlSafe}{0,40}?${alnum}{16})${urlSafe}{22,}`,
  ],
  ["jwt", "eyJ", `${urlSafe}{8,}\\.${urlSafe}{2,}\\.${urlSafe}{8,}(?:\\.${urlSafe}{8,}){0,2}`],
];

/** An id or a cursor can have these forms too. */
const ambiguousRules = new Set(["jwt", "aws_key", "mailgun_key", "api_key"]);

// An escape such as `\n` or `%3D` ends the word before it.
const wordStart = "(?<=^|[^\\w-]|\\\\[nrt]|%[\\dA-F]{2})";
const keyPatterns = vendorKeys.map(([, prefixes, rest]) => `(?:${prefixes.replaceAll(" ", "|")})${rest}`);
const vendorKey = new RegExp(`${wordStart}(?:${keyPatterns.map((pattern) => `(${pattern})`).join("|")})`, "g");
const nameBefore = /([\w-]+)[\\"']{0,9} ?[:=] ?[\\"']{0,9}$/;

/** Vendors' keys and JWTs. In a reference, only those that can be nothing else. */
export function findKeys(text: string, isReference: boolean): Span[] {
  const spans: Span[] = [];
  vendorKey.lastIndex = 0;
  for (let match; (match = vendorKey.exec(text));) {
    const { 0: found, index: start } = match;
    const [rule = ""] = vendorKeys[match.indexOf(found, 1) - 1] ?? [];
    if (ambiguousRules.has(rule)) {
      const lead = text.slice(Math.max(0, start - 40), start);
      const named = nameBefore.exec(lead);
      if (isReference || (named && kindInSentence(lead.slice(0, named.index), named[1] ?? "") === "reference"))
        continue;
    }
    spans.push({ start, end: start + found.length, rule });
  }
  return spans;
}

/** The secret is each pattern's group, which ends its match. */
const surroundings: [rule: string, pattern: RegExp, isSecret?: (found: string) => boolean][] = [
  [
    "url_password",
    /:\\?\/\\?\/[^\s:/"'<>]{0,200}:(?!\d{1,5}[/?#,])([^\s/"<>\\]{1,200}|[^\s@:"<>\\]{1,200})(?=@[\w[.-])/g,
  ],
  ["url_password", /https?:\/\/([\w-]{20,200})(?=@\w)/g, looksMachineMade],
  ["webhook_url", /hooks\.slack\.com\/(?:services|workflows|triggers)\/(?:[A-Z\d]{1,30}\/){2,3}(\w{16,})/g],
  ["webhook_url", /discord(?:app)?\.com\/api\/(?:v\d\d?\/)?webhooks\/\d{1,30}\/([\w-]{30,})/g],
  ["webhook_url", /\/IncomingWebhook\/([\da-f]{32})/g],
  ["webhook_url", /hooks\.zapier\.com\/hooks\/catch\/\d{1,20}\/(\w{5,})/g],
  ["url_password", /:([^\s:@"]{1,200})(?=@(?:tcp|unix)\()/g],
  ["url_password", /jdbc:oracle:\w{1,9}:\w{1,100}\/([^\s@"]{1,200})(?=@)/g],
  ["assignment", /[?&]code=([\w%=-]{30,})/g, (found) => isOpaque(found.slice(0, 200).replaceAll("%", ""))],
  ["terraform_token", /\.atlasv1\.([\w=-]{60,})/g],
  ["mailchimp_key", /\b([\da-f]{32}-us\d\d?)\b/g],
  ["telegram_token", /:(?<=\d{8}:)(AA[\w-]{33})(?![\w-])/g],
  ["authorization", /Bearer ([\w.~+/-]{16,}=*)/g, (found) => looksMachineMade(found.slice(0, 200))],
  ["command_password", /curl (?:[^\n ]{1,200} ){0,12}?(?:-u|--user) ["']?[^\s:]{1,100}:([^\s"'\\]{1,200})/g],
  [
    "command_password",
    /(?:mysql(?:dump)? (?:-[^\n ]{1,200} (?:[\w.][^\n ]{0,200} )?){0,8}?-p|sshpass -p ?|docker login (?:[^\n ]{1,200} ){0,6}?-p )["']?([^\s"'\\]{1,200})/g,
  ],
  ["command_password", /IDENTIFIED (?:WITH \w{1,40} )?BY '([^\s'\\]{1,200})/gi],
  ["command_password", /machine \S{1,200}\s{1,9}login \S{1,200}\s{1,9}password ([^\s"'\\]{1,200})/g],
];

/** Every text that `findFormats` masks holds one of these, a name's hint or the `@` of an address. */
export const formatHints = [
  ...vendorKeys.flatMap(([, prefixes]) => prefixes.split(" ").map((prefix) => `${prefix}[\\w+/-]{8}`)),
  ...[
    "hooks?[.\\\\/]",
    ":AA[\\w-]{33}",
    "curl ",
    "mysql(?:dump)? -",
    "docker login",
    "identified [bw]",
    "jdbc:",
    "code=",
    "atlasv1",
    "-us\\d",
  ],
];

const keyHeader = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\{1,4}[nr]){0,40}/g;
const [dashes, pastKeyBody] = [/-----/g, /[^A-Za-z\d+/=\r\n\\]|\\(?![nr/\\])/g];

function findPrivateKeys(text: string): Span[] {
  return [...text.matchAll(keyHeader)].flatMap(({ 0: header, index }) => {
    const start = index + header.length;
    const [footer, plainEnd] = [searchFrom(text, dashes, start), searchFrom(text, pastKeyBody, start)];
    // Between two markers there may be indents, headers and quotes. Or it is code that only names the markers.
    const isClosed = /^-+END/.test(text.slice(footer, footer + 10));
    const isFramed = isClosed && /[A-Za-z\d+/]{40}/.test(text.slice(start, footer));
    let end = isFramed ? footer : plainEnd;
    if (!isFramed && plainEnd - start < (isClosed && plainEnd === footer ? 1 : 16)) return [];
    end -= /(?:\s|\\{1,4}[nr])*$/.exec(text.slice(Math.max(start, end - 40), end))?.[0].length ?? 0;
    return end > start ? { start, end, rule: "private_key" } : [];
  });
}

export function findFormats(text: string, isReference: boolean): Span[] {
  const spans = findKeys(text, isReference);
  for (const [rule, pattern, isSecret] of surroundings) {
    pattern.lastIndex = 0;
    for (let match; (match = pattern.exec(text));) {
      const [found = "", end] = [match[1], pattern.lastIndex];
      if (!isStandIn(found.slice(0, 200)) && (isSecret?.(found) ?? true))
        spans.push({ start: end - found.length, end, rule });
    }
  }
  return text.includes("PRIVATE KEY") ? spans.concat(findPrivateKeys(text)) : spans;
}
