import { z } from "zod";
import type { Member } from "@/server/platform/database/generated/sqlite/client";
import { parseInput } from "@/server/platform/parse-input";
import { emailField } from "../identity/account-fields";
import { labelField, lineField } from "../operations/fields";
import { asList } from "./patch";
import { attributeOf, scimError, type Attributes } from "./protocol";
import { readAttributes, storeAttributes } from "./stored-attributes";

/** Someone who came before SCIM is described from their membership, so that the provider can adopt them. */
export function attributesOfUser({ scimAttributes, email, name, status }: Member): Attributes {
  const said = scimAttributes
    ? readAttributes(scimAttributes)
    : { userName: email, displayName: name, emails: [{ value: email, type: "work", primary: true }] };
  return { ...said, active: status === "active" };
}

// Entra sends "True" and "False".
const flag = z.union([z.boolean(), z.stringbool({ truthy: ["true"], falsy: ["false"] })], "must be true or false");

const userFields = z.object({
  userName: lineField(254).min(1),
  displayName: labelField.optional(),
  emails: emailField.optional(),
  active: flag.optional(),
});

const textOf = (holder: unknown, name: string) => {
  const value = attributeOf(holder, name);
  return (typeof value === "string" && value.trim()) || undefined;
};

/** What a User resource means for its membership. Roles are never among it. */
export function readUser(resource: Attributes) {
  const emails = asList(attributeOf(resource, "emails"));
  const primary = emails.find((email) => flag.safeParse(attributeOf(email, "primary")).data) ?? emails[0];
  const name = attributeOf(resource, "name");
  const fullName = [textOf(name, "givenName"), textOf(name, "familyName")].filter(Boolean).join(" ") || undefined;
  const fields = parseInput(userFields, {
    userName: attributeOf(resource, "userName"),
    displayName: textOf(resource, "displayName") ?? textOf(name, "formatted") ?? fullName,
    emails: textOf(primary, "value"),
    active: attributeOf(resource, "active") ?? undefined,
  });
  const email = fields.emails ?? emailField.safeParse(fields.userName).data;
  if (!email) throw scimError("invalidValue", "A user needs an email address, in `emails` or as `userName`.");
  const { userName, active, displayName } = fields;
  return { userName, active, email, name: displayName, scimAttributes: storeAttributes(resource) };
}
