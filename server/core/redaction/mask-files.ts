import { isJsonObject } from "@/server/platform/json";
import type { Attachment } from "@/server/providers/provider";
import type { KnownSecrets } from "./known-secrets";
import type { OnFinding } from "./redactor";
import { mergeSpans } from "./spans";

/** A file that repeats a known secret gets `*` for each of its bytes, so that all else in it keeps its offset. */
export function maskFiles(attachments: Attachment[], known: KnownSecrets[], onFinding: OnFinding): Attachment[] {
  const searched = known.filter(({ isEmpty }) => !isEmpty);
  if (searched.length === 0) return attachments;
  return attachments.map((attachment, index) => {
    const resource = isJsonObject(attachment.resource) ? attachment.resource : undefined;
    const base64 = resource ? resource.blob : attachment.data;
    if (typeof base64 !== "string") return attachment;
    const bytes = Buffer.from(base64, "base64");
    const spans = mergeSpans(searched.flatMap((secrets) => secrets.findInBytes(bytes)));
    if (spans.length === 0) return attachment;
    for (const { start, end } of spans) bytes.fill("*", start, end);
    onFinding(resource ? [index, "resource", "blob"] : [index, "data"], spans);
    const masked = bytes.toString("base64");
    return resource ? { ...attachment, resource: { ...resource, blob: masked } } : { ...attachment, data: masked };
  });
}
