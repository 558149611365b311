import type { JsonObject } from "@/server/platform/json";
import { eachItem } from "./field-path";
import { fittingTypes, listFields, type ToolField } from "./tool-fields";

const recipientWords = new Set(["to", "cc", "bcc", "recipient", "recipients", "attendee", "attendees", "invitees"]);
const addressWords = new Set(["email", "emails", "address", "addresses", "list"]);

/** `cc`, `bccEmails`, `to_recipients[].emailAddress.address`; not `to_date` or `attendees[].name`. */
function holdsRecipients({ path }: ToolField): boolean {
  const words = path
    .filter((step) => step !== eachItem)
    .map((name) =>
      name
        .replace(/([a-z])([A-Z])/g, "$1_$2")
        .toLowerCase()
        .split(/[^a-z]+/),
    );
  const start = words.findLastIndex((name) => name.some((word) => recipientWords.has(word)));
  return (
    start !== -1 &&
    words
      .slice(start)
      .flat()
      .every((word) => recipientWords.has(word) || addressWords.has(word))
  );
}

/** The fields of a schema through which a call could reach what a domain rule on `guarded` keeps out. */
export function findSiblings(guarded: ToolField, schema: JsonObject): string[] {
  const isAlike = holdsRecipients(guarded) ? holdsRecipients : ({ name }: ToolField) => name === guarded.name;
  return listFields(schema)
    .fields.filter((found) => found.path.at(-1) !== eachItem && isAlike(found) && !found.field.element.choices)
    .filter((found) => fittingTypes(found).includes("domain_allowlist"))
    .map(({ name }) => name);
}
