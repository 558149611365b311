import type { JsonObject } from "@/server/platform/json";
import type { UpstreamTarget } from "../../provider";
import { looseName, namesIn, signedUrl } from "../../signed-url";
import type { OperationBinding, ParameterBinding } from "../binding";
import { unsendable, valueOf } from "./argument-text";
import { joinPairs, toPairs, type Pair } from "./styles";

/** The keys of an exploded object become names of their own, and must not pose as another parameter. */
export function ownPairs(
  parameter: ParameterBinding,
  args: JsonObject,
  isTaken: (looseName: string) => boolean,
): Pair[] {
  const value = valueOf(args, parameter.argument);
  const pairs = value === undefined ? [] : toPairs(parameter, value, encodeURIComponent);
  if (parameter.style === "deepObject") return pairs;
  const intruder = pairs.find(([name]) => name !== parameter.name && isTaken(looseName(name)));
  if (intruder) throw unsendable(parameter.argument, `has the key "${intruder[0]}", which would set another parameter`);
  return pairs;
}

/** A required argument can't be left out, so there the credential takes its place. */
export function yieldToCredential(parameter: ParameterBinding, args: JsonObject): void {
  if (parameter.required || valueOf(args, parameter.argument) === undefined) return;
  throw unsendable(parameter.argument, "is set by the service's credential. Leave it out");
}

/** Builds the queries of one target, whose own part is worked out once. */
export function queryBuilder(target: UpstreamTarget) {
  const { url } = target;
  const baseQuery = signedUrl(target).search.slice(1);
  const baseNames = new Set(namesIn(baseQuery));
  const secretNames = new Set(namesIn(target.credential.query));

  return ({ query, fixedQuery }: OperationBinding, args: JsonObject, isOwnOrigin: boolean): string => {
    const isTaken = (name: string) =>
      baseNames.has(name) ||
      namesIn(fixedQuery).includes(name) ||
      query.some((other) => looseName(other.name) === name);

    const parts = [isOwnOrigin && baseQuery, fixedQuery];
    for (const parameter of query) {
      if (!Object.hasOwn(args, parameter.argument)) continue;
      if (secretNames.has(looseName(parameter.name))) {
        yieldToCredential(parameter, args);
        continue;
      }
      const pairs = ownPairs(parameter, args, isTaken);
      if (!isOwnOrigin || !url.searchParams.has(parameter.name)) parts.push(joinPairs(pairs));
      else if (pairs.some(([name, value]) => !url.searchParams.has(name, decodeURIComponent(value)))) {
        throw unsendable(parameter.argument, "is fixed to another value by the service's address");
      }
    }
    const text = parts.filter(Boolean).join("&");
    return text && `?${text}`;
  };
}
