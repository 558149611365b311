import type { JsonObject } from "@/server/platform/json";
import type { ExpectedAuth, Security } from "../../credential";
import { listOf, objectOf, textOf, type ApiDocument } from "../api-document";

/** The operation's alternatives, each as the names of the schemes that it takes together. */
function requirementsOf({ root }: ApiDocument, operation: JsonObject): string[][] {
  return listOf(operation.security ?? root.security).map((requirement) => Object.keys(objectOf(requirement)));
}

function schemeNamed(document: ApiDocument, name: string): JsonObject {
  const { components, securityDefinitions } = document.root;
  const scheme = objectOf(objectOf(objectOf(components).securitySchemes ?? securityDefinitions)[name]);
  return typeof scheme.$ref === "string" ? objectOf(document.find(scheme.$ref)) : scheme;
}

export function schemesOf(document: ApiDocument, operation: JsonObject): JsonObject[] {
  return requirementsOf(document, operation).flatMap((names) => names.map((name) => schemeNamed(document, name)));
}

export function readSecurity(document: ApiDocument, operations: JsonObject[]): Security {
  const uses = new Map<string, number>();
  let isRequired = false;
  for (const operation of operations) {
    const requirements = requirementsOf(document, operation);
    isRequired ||= requirements.length > 0 && requirements.every((names) => names.length > 0);
    for (const name of new Set(requirements.flat())) uses.set(name, (uses.get(name) ?? 0) + 1);
  }
  const names = [...uses].sort(([, a], [, b]) => b - a).map(([name]) => name);
  return { isRequired, schemes: names.map((name) => ({ scheme: name, ...authFor(schemeNamed(document, name)) })) };
}

function authFor(scheme: JsonObject): Omit<ExpectedAuth, "scheme"> {
  const [type, place, name] = [textOf(scheme.type), textOf(scheme.in), textOf(scheme.name)];
  const word = type === "http" ? textOf(scheme.scheme)?.toLowerCase() : type;
  if (word === "basic") return { type: "basic", in: "header", name: "Authorization" };
  if (word === "bearer" || word === "oauth2" || word === "openIdConnect")
    return { type: "bearer", in: "header", name: "Authorization" };
  if (type === "apiKey" && (place === "header" || place === "query")) return { type: "api_key", in: place, name };
  if (type === "apiKey") return { type: "headers", in: "header", name: "Cookie" };
  return type === "http" ? { type: "headers", in: "header", name: "Authorization" } : { type: "unsupported" };
}
