import { unescape } from "node:querystring";
import { looksRandom, secretsIn } from "@/server/providers/secret-values";
import { secretsInAddress } from "./addresses";

// Which parts of a local server's command line and environment are secret.

export const hiddenMark = "…";

// These turn up in any result, which masking them would corrupt.
const plainSetting = /^(PATH|HOME|LANG|LC_\w+|TZ|NODE_ENV|(\w+_)?LOG_LEVEL)$/;

export function secretsInEnvironment(env: Record<string, string>): string[] {
  return Object.entries(env).flatMap(([name, value]) => {
    if (plainSetting.test(name) || /^(true|false)$/i.test(value)) return [];
    // A server may print only a part: one line of a key, or the password in an address.
    const lines = value.split("\n").map((line) => line.trim());
    return [value, ...lines, ...secretsInAddresses(value), ...wordsOf(value).filter(isKey)];
  });
}

export const secretsInArguments = (args: string[]) => args.flatMap((_arg, index) => secretsInArgument(args, index));

/** As admins and the history see them. */
export function displayArguments(args: string[]): string[] {
  return args.map((arg, index) =>
    secretsInArgument(args, index)
      .sort((a, b) => b.length - a.length)
      .reduce((shown, secret) => shown.replaceAll(secret, hiddenMark), arg),
  );
}

/** Reads `--token abc`, `--token=abc`, `TOKEN=abc`, `Authorization: abc`, JSON, addresses, and keys with no name. */
function secretsInArgument(args: string[], index: number): string[] {
  const [before = "", arg = ""] = [args[index - 1], args[index]];
  const pairs = [...arg.matchAll(namedValue)].map(([, name = "", value = ""]) => ({ name, value }));
  if (/^-[\w-]+$/.test(before) && !arg.startsWith("--")) pairs.push({ name: before, value: arg });
  const named = pairs.filter(({ name }) => isSecretName(name)).flatMap(({ name, value }) => secretsIn(name, value));
  return [...named, ...secretsInAddresses(arg), ...wordsOf(arg).filter(isKey)].filter(Boolean);
}

// The value is only looked at, so that a pair inside it is found too.
const namedValue = /(?<![\w-])([\w-]+)"?\s*[=:]\s*"?(?=([^"]+))/g;

const isSecretName = (name: string) => secretsIn(name, "any").length > 0;

const wordsOf = (text: string) => text.split(/[\s;,"']+|=(?=[^=])/);

/** Paths, packages and images have long words too. */
const isKey = (word: string) => !/^[/.~@-]|[@:]|\.[a-z]{1,4}$/.test(word) && /[\dA-Z]/.test(word) && looksRandom(word);

function secretsInAddresses(text: string): string[] {
  return (text.match(/\b[a-z][a-z\d+]{0,20}:\/\/[^\s"']+/gi) ?? []).flatMap((address) => {
    // Read from the text, since `URL` respells a password and refuses a list of hosts.
    const password = /:\/\/[^:/@]*:(.+)@/.exec(address)?.[1];
    const url = URL.parse(address);
    const inUrl = url ? [...secretsInAddress(url), ...[url.username].filter(looksRandom)] : [];
    const spellings = [...inUrl, ...inUrl.map((secret) => encodeURIComponent(secret))];
    return password ? [password, unescape(password), ...spellings] : spellings;
  });
}
