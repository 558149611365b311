import type { Filter } from "scim2-parse-filter";
import { parseFilter, withoutCoreSchema } from "./filter";
import { isAttributes, scimError, type Attributes } from "./protocol";

export const maxResults = 1000;

export interface ListQuery {
  filter?: Filter;
  offset: number;
  limit: number;
}

/** Numbers out of range are brought into it, as RFC 7644 has it. The reply says what was used. */
export function readListQuery(query: URLSearchParams): ListQuery {
  const integer = (name: string, fallback: number) => {
    const text = query.get(name);
    if (text !== null && !/^-?\d{1,9}$/.test(text))
      throw scimError("invalidValue", `\`${name}\` must be an integer of at most 9 digits.`);
    return text === null ? fallback : Number(text);
  };
  const filter = query.get("filter");
  return {
    filter: filter ? parseFilter(filter) : undefined,
    offset: Math.max(integer("startIndex", 1), 1) - 1,
    limit: Math.min(Math.max(integer("count", 100), 0), maxResults),
  };
}

/** What `attributes` and `excludedAttributes` ask for. */
export function readProjection(query: URLSearchParams) {
  const paths = (name: string) =>
    (query.get(name)?.split(",") ?? []).map((path) => withoutCoreSchema(path.trim()).toLowerCase()).filter(Boolean);
  const [included, excluded] = [paths("attributes"), paths("excludedAttributes")];
  const isWithin = (path: string, outer: string) =>
    path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}:`);

  function wants(name: string): boolean {
    const path = name.toLowerCase();
    if (path === "id" || path === "schemas") return true;
    if (excluded.includes(path)) return false;
    return included.length === 0 || included.some((one) => isWithin(one, path) || isWithin(path, one));
  }

  function project(value: unknown, prefix = ""): unknown {
    if (Array.isArray(value)) return value.map((item) => project(item, prefix));
    if (!isAttributes(value)) return value;
    const kept = Object.entries(value).filter(([key]) => wants(prefix + key));
    return Object.fromEntries(
      kept.map(([key, inner]) => [key, project(inner, prefix + key + (key.startsWith("urn:") ? ":" : "."))]),
    );
  }

  return {
    wants,
    project: (resource: Attributes) => (included.length + excluded.length > 0 ? project(resource) : resource),
  };
}
