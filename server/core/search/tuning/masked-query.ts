import { storableText } from "@/server/platform/text";
import { redact } from "../../redaction/redaction";

/** A query as it may be stored or sent out: with its secrets masked, as in the log. */
export const maskedQuery = (query: string) =>
  storableText(redact(query, { known: [], usesRules: true }).value as string);
