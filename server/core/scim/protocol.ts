import { ToolgateError } from "@/server/platform/errors";

export const scimPrefix = "/scim/v2";
export const coreSchema = (name: string) => `urn:ietf:params:scim:schemas:core:2.0:${name}`;
export const messageSchema = (name: string) => `urn:ietf:params:scim:api:messages:2.0:${name}`;

export type Attributes = Record<string, unknown>;

export const isAttributes = (value: unknown): value is Attributes =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** SCIM's names ignore letter case. Answers the spelling that `holder` has, if it has one. */
export function findKey(holder: Attributes, name: string): string | undefined {
  const wanted = name.toLowerCase();
  return Object.keys(holder).find((key) => key.toLowerCase() === wanted);
}

export function attributeOf(holder: unknown, name: string): unknown {
  if (!isAttributes(holder)) return undefined;
  const key = findKey(holder, name);
  return key === undefined ? undefined : holder[key];
}

export function without(attributes: Attributes, names: string[]): Attributes {
  const unwanted = names.map((name) => name.toLowerCase());
  return Object.fromEntries(Object.entries(attributes).filter(([key]) => !unwanted.includes(key.toLowerCase())));
}

type ScimType = "invalidFilter" | "invalidPath" | "invalidSyntax" | "invalidValue" | "noTarget" | "uniqueness";

export function scimError(scimType: ScimType, message: string): ToolgateError {
  return new ToolgateError(scimType === "uniqueness" ? "CONFLICT" : "INVALID_ARGUMENTS", message, {
    scim_type: scimType,
  });
}

export function asResource(
  baseUrl: string,
  type: "User" | "Group",
  row: { id: string; createdAt: Date },
  attributes: Attributes,
): Attributes {
  return {
    schemas: [coreSchema(type), ...Object.keys(attributes).filter((key) => key.startsWith("urn:"))],
    id: row.id,
    ...attributes,
    meta: { resourceType: type, created: row.createdAt.toISOString(), location: `${baseUrl}/${type}s/${row.id}` },
  };
}
