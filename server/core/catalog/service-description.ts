import { storableText } from "@/server/platform/text";
import { brandingOf } from "../directory/branding";
import { lineField } from "../operations/fields";
import { redactText } from "../redaction/redaction";
import type { ImportedService } from "./import-service";
import { openLink } from "./service-link";

const maxCharacters = 300;
/** Hidden from the admin who reads a text, and not from a model. */
const invisible = /\p{Default_Ignorable_Code_Point}/u;

export const serviceDescriptionField = lineField(maxCharacters).describe("What it is for. Agents read it.");

/**
 * What a new service says of itself: its first paragraph, or that one's first sentence, if either is short enough.
 * It is approved with the service's tools, and no refresh changes it.
 */
export function ownDescriptionOf(imported: ImportedService): string | undefined {
  if (!imported.description) return undefined;
  const link = openLink(imported);
  if (brandingOf({ name: "", link }).summary) return undefined;
  const [paragraph = ""] = storableText(imported.description.slice(0, 10 * maxCharacters))
    .replace(/^[ \t]*#.*$/gm, "")
    .trim()
    .split(/\n\s*\n/);
  const line = redactText(paragraph, link.secrets)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  const sentence = /^.*?([.!?](?= )|[。！？])/.exec(line)?.[0];
  return [line, sentence].find((text) => text && text.length <= maxCharacters && !invisible.test(text));
}
