import { z } from "zod";
import type { Json } from "@/server/platform/json";
import { parseInput } from "@/server/platform/parse-input";
import { quoted } from "@/server/platform/text";
import { isConnectorKind } from "@/server/providers/connectors/kinds";
import type { GivenCredential } from "@/server/providers/credential";
import type { CatalogService } from "../../catalog/catalog";
import { requireAddressFits, sourceFields } from "../../catalog/source-fields";
import { keptAddress } from "../../connectors/connector-source";
import { ifAny } from "../export/defaults";
import { authOf, hideAuth, hidePlace, placeOf, type Place } from "../export/describe-service";
import type { ServiceEntry } from "../file-schema";
import type { Path } from "../file/faults";
import { escaped, Hider, isOnlyPlaceholder, shapeOf, unfilledMark } from "../file/placeholders";
import { fault, isSameJson, type Plan } from "./plan";

const filledFields = z.object(sourceFields);
const hrefOf = (url: string | undefined) => url && new URL(url).href;

export function fillPlace({ secrets }: Plan, entry: ServiceEntry, current: CatalogService | undefined): Place {
  const actual = current ? placeOf(current.link.source) : {};
  const shown = hidePlace(actual, entry.name, new Hider());
  const lacking: string[] = [];
  const fill = <Value extends Json>(template: Value | undefined, stored?: Json, storedShown?: Json) => {
    if (template === undefined) return undefined;
    const { value, unfilled } = secrets.fill(entry.name, template, { actual: stored, shown: storedShown });
    // A new service can wait for a secret, but not for its whole address.
    const isAddress = template === entry.url || template === entry.spec_url;
    if (current || (isAddress && value === unfilledMark)) lacking.push(...unfilled);
    return value;
  };
  // A program's command line is its address, and a variable can send it elsewhere too.
  const isSameSetting = ([key, template]: [string, string]) =>
    actual.env?.[key] !== undefined && (isOnlyPlaceholder(template) || template === escaped(actual.env[key]));
  const isSameStart =
    entry.command === actual.command &&
    (entry.cwd ?? "") === (actual.cwd ?? "") &&
    Object.entries(entry.env ?? {}).every(isSameSetting);
  const args = fill(entry.args, isSameStart ? actual.args : undefined, shown.args);
  const isSameProgram =
    isSameStart && (isSameJson(ifAny(args), actual.args) || shapeOf(entry.args) === shapeOf(shown.args));
  const storedEnv = new Map(Object.entries((isSameProgram && actual.env) || {}));
  const env = Object.entries(entry.env ?? {}).map(
    ([key, template]) => [key, fill(template, storedEnv.get(key), shown.env?.[key])] as const,
  );
  const filled = {
    url: fill(entry.url, actual.url, shown.url),
    spec_url: fill(entry.spec_url, actual.spec_url, shown.spec_url),
    ...{ command: entry.command, args: ifAny(args), cwd: entry.cwd, env: ifAny(Object.fromEntries(env)) },
  };
  if (lacking.length > 0)
    throw fault(
      `Set ${quoted(lacking)}. A stored secret is kept only while its address, or its command and variables, stay as they are.`,
    );
  const place = parseInput(filledFields, filled);
  const { kind = current?.kind, ca_certificate } = entry;
  requireAddressFits({ kind, url: place.url, ca_certificate });
  const isSystem = kind && isConnectorKind(kind);
  return {
    ...{
      url: isSystem ? place.url && keptAddress(kind, place.url) : hrefOf(place.url),
      spec_url: hrefOf(place.spec_url),
      command: place.command,
      args: place.args,
    },
    ...{ cwd: place.cwd === "" ? undefined : place.cwd, env: place.env, settings: ifAny(entry.settings) },
    network_agent: entry.network_agent,
    ...(isSystem && { ca_certificate, isSystem }),
  };
}

/** `kept` is the stored credential, if the service stays at its origin. */
export function fillAuth(plan: Plan, { name, auth }: ServiceEntry, kept: GivenCredential | undefined) {
  if (!auth) return undefined;
  const stored = kept && { actual: kept as Json, shown: hideAuth(kept, name, new Hider()) };
  const { value, unfilled } = plan.secrets.fill(name, auth as Json, stored);
  if (unfilled.length === 0) return parseInput(filledFields, { auth: value }).auth;
  if (kept)
    throw fault(`Set ${quoted(unfilled)}. A stored secret is kept only while the rest of \`auth\` stays as it is.`);
  plan.warnings.add(
    `\`${name}\` needs a credential. Set ${quoted(unfilled)} and apply again, or connect it in the dashboard.`,
  );
  return undefined;
}

/** Else a plan would tell whoever may only read whether they had guessed a secret. */
export function mayCompareSecrets(plan: Plan, entry: ServiceEntry, path: Path, { link }: CatalogService): boolean {
  const [shown, auth] = [hidePlace(placeOf(link.source), entry.name, new Hider()), authOf(link.credential)];
  const templates = [
    [entry.auth, auth && hideAuth(auth, entry.name, new Hider())],
    ...(["url", "spec_url", "args", "env"] as const).map((field) => [entry[field], shown[field]]),
  ] as (Json | undefined)[][];
  const isAsExported = templates.every(
    ([given, stored]) => !given || !shapeOf(stored).includes("${}") || shapeOf(given) === shapeOf(stored),
  );
  return (isAsExported && plan.secrets.values.length === 0) || plan.may("services:Manage", path);
}
