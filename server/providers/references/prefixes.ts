import { messageOf, StartupError, ToolgateError } from "@/server/platform/errors";
import { matchesHost, parseHostRule, type Endpoint, type HostRule } from "@/server/platform/outbound/host-rules";
import { isVaultPath, type Reference } from "./reference";

/** A part of a secret store that references may point into. */
export interface Prefix {
  store: Reference["store"];
  /** The start of a variable's name, or whole segments of a Vault path. */
  start: string;
  /** An organization's id, or `*` for each. Absent is the instance's first. */
  organization?: string;
  /** Where its secrets may be sent. Empty is anywhere. */
  hosts: HostRule[];
}

const ownId = "{organization}";
// `auth/token/lookup-self` answers with the token that asks.
const vaultItself = /^(auth|sys|identity)(\/|$)/i;

function isOwnVariable(name: string): boolean {
  // The driver takes from PGPASSWORD and the like whatever DATABASE_URL leaves out.
  return (
    /^(TOOLGATE_|VAULT_|NEXTAUTH_|DATABASE_URL$)/i.test(name) ||
    (!!process.env.DATABASE_URL && /^PG[A-Z]+$/i.test(name))
  );
}

/** Reads `vault://secret/apps/?organization=ID&host=db.internal:5432`. Throws an `Error` that says what is wrong. */
function parsePrefix(text: string): Prefix {
  const wrong = (problem: string) => new Error(`"${text}" ${problem}`);
  const [, scheme, written = "", query = ""] = /^(vault|env):\/\/([^?]*)(?:\?(.*))?$/i.exec(text) ?? [];
  if (!scheme) throw wrong("must start with vault:// or env://");
  const store = scheme.toLowerCase() as Prefix["store"];
  const start = written.replace(/\/?\*?$/, "");
  if (store === "env" ? !/^[a-z_]\w*$/i.test(start) : !isVaultPath(start.replaceAll(ownId, "id")))
    throw wrong(`must name ${store === "env" ? "the start of variables' names" : "a mount, or a path in one"}`);
  const options = new URLSearchParams(query);
  const stray = [...options.keys()].find((name) => name !== "organization" && name !== "host");
  if (stray !== undefined) throw wrong(`has the option "${stray}", but there are only organization and host`);
  const [organization = start.includes(ownId) ? "*" : undefined, second] = options.getAll("organization");
  if (second !== undefined || !/^(\*|[\da-f-]{36})$/i.test(organization ?? "*"))
    throw wrong("must name one organization by its id, or each by *");
  return { store, start, organization: organization?.toLowerCase(), hosts: options.getAll("host").map(parseHostRule) };
}

export function parsePrefixes(texts: string[]): Prefix[] {
  try {
    return texts.map(parsePrefix);
  } catch (error) {
    throw new StartupError(`In TOOLGATE_REFERENCE_PREFIXES, ${messageOf(error)}.`);
  }
}

export const describePrefix = ({ store, start, hosts }: Prefix) =>
  `${store}://${start}${store === "vault" ? "/" : ""}${hosts.map(({ text }, at) => `${at ? "&" : "?"}host=${text}`).join("")}`;

/** Those that hold for one organization, with its id filled in. */
export function prefixesOf(all: Prefix[], organizationId: string, firstOrganizationId: string | undefined): Prefix[] {
  return all
    .filter(({ organization = firstOrganizationId }) => organization === "*" || organization === organizationId)
    .map((prefix) => ({ ...prefix, start: prefix.start.replaceAll(ownId, organizationId) }));
}

function covers({ store, start }: Prefix, reference: Reference): boolean {
  if (store !== reference.store) return false;
  return reference.store === "env" ? reference.name.startsWith(start) : `${reference.path}/`.startsWith(`${start}/`);
}

/** What a process lets references read. `advice` says who can allow more, and how. */
export interface Allowance {
  prefixes: Prefix[];
  advice: string;
}

/** `destinations` is where the secret would go: none for a program, and absent while that is not known. */
export function requireAllowed({ prefixes, advice }: Allowance, reference: Reference, destinations?: Endpoint[]): void {
  const refuse = (why: string) =>
    new ToolgateError("PERMISSION_DENIED", `The reference ${reference.text} ${why}`, {
      reason: "reference_not_allowed",
      sent: false,
    });
  if (reference.store === "env" ? isOwnVariable(reference.name) : vaultItself.test(reference.path))
    throw refuse("points to Toolgate's or Vault's own settings, which no prefix opens.");
  const covering = prefixes.filter((prefix) => covers(prefix, reference));
  if (covering.length === 0) throw refuse(`is under no allowed prefix. ${advice}`);
  // The narrowest decides, so that a wide prefix doesn't undo the hosts of one inside it.
  const longest = Math.max(...covering.map(({ start }) => start.length));
  const deciding = covering.filter(({ start }) => start.length === longest);
  if (!destinations || deciding.some(({ hosts }) => hosts.length === 0)) return;
  const hosts = deciding.flatMap((prefix) => prefix.hosts);
  if (destinations.length === 0 || !destinations.every((place) => hosts.some((rule) => matchesHost(rule, place))))
    throw refuse(`may be sent only to ${hosts.map(({ text }) => text).join(" or ")}, which this service is not.`);
}
