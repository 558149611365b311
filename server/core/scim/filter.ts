import { parse, Tester, type Filter } from "scim2-parse-filter";
import { messageOf } from "@/server/platform/errors";
import { scimError } from "./protocol";

const maxFilterLength = 2000;

export const withoutCoreSchema = (path: string) =>
  path.replace(/^urn:ietf:params:scim:schemas:core:2\.0:(User|Group):/i, "");

export function parseFilter(text: string): Filter {
  // Line breaks also make the parser's pattern backtrack without bound.
  if (text.length > maxFilterLength || /[\p{Cc}\p{Cs}]/u.test(text))
    throw scimError("invalidFilter", `A filter must be one line of at most ${maxFilterLength} characters.`);
  try {
    return requireWellJoined(parse(text));
  } catch (error) {
    throw scimError("invalidFilter", `The filter can't be read: ${messageOf(error)}.`);
  }
}

/** The library also takes `not` between two conditions, and then makes a filter that it can't test. */
function requireWellJoined(filter: Filter): Filter {
  if ("filters" in filter) {
    if ((filter.op as string) === "not") throw new Error("`and` or `or` is missing before `not`");
    filter.filters.forEach(requireWellJoined);
  } else if (filter.op === "not") requireWellJoined(filter.filter);
  else if (filter.op === "[]") requireWellJoined(filter.valFilter);
  return filter;
}

/** Text is compared without letter case, but for ids. The library compares all of it exactly. */
class CaseFoldingTester extends Tester {
  override test(resource: unknown, filter: Filter): boolean {
    if (!("compValue" in filter)) return super.test(resource, filter);
    const path = withoutCoreSchema(filter.attrPath);
    const isExact = /^(external)?id$/i.test(path);
    const fold = <T>(value: T) => (typeof value === "string" && !isExact ? value.toLowerCase() : value);
    return this.attrTest(this.attrPath(path), resource, (value: unknown) =>
      this[filter.op](fold(value), fold(filter.compValue)),
    );
  }
}

const tester = new CaseFoldingTester();

export const matches = (resource: unknown, filter: Filter) => tester.test(resource, filter);

/** The text that a filter demands of an attribute, which lets the database narrow the search. */
export function requiredValue(filter: Filter | undefined, name: string): string | undefined {
  if (filter?.op === "and") return filter.filters.map((part) => requiredValue(part, name)).find(Boolean);
  const isOnName = filter?.op === "eq" && withoutCoreSchema(filter.attrPath).toLowerCase() === name.toLowerCase();
  return isOnName && typeof filter.compValue === "string" ? filter.compValue : undefined;
}

export function mentions(filter: Filter, name: string): boolean {
  if ("filters" in filter) return filter.filters.some((part) => mentions(part, name));
  if (filter.op === "not") return mentions(filter.filter, name);
  return withoutCoreSchema(filter.attrPath).split(".")[0]?.toLowerCase() === name.toLowerCase();
}
