import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { toText } from "../../openapi/call/argument-text";
import { decodeFile } from "../../openapi/call/decode-file";
import { isMediaType } from "../../openapi/media-type";

/** The arguments that carry a file to an upstream. */
export const contentFields = {
  content: z.string().optional().describe("The file's text."),
  content_base64: z.string().optional().describe("Its bytes, in place of `content`."),
};

export const mediaTypeField = z
  .string()
  .trim()
  .max(200)
  .refine(isMediaType, "must be a media type, such as text/csv")
  .optional()
  .describe("Such as text/csv or application/pdf.");

export interface FileContent {
  bytes: Buffer;
  /** Only if the arguments say. */
  mediaType?: string;
}

export function readContent(
  { content, content_base64, media_type }: { content?: string; content_base64?: string; media_type?: string },
  prefix = "",
): FileContent {
  if (content !== undefined && content_base64 === undefined)
    return { bytes: Buffer.from(toText(content, `${prefix}content`)), mediaType: media_type };
  if (content !== undefined || content_base64 === undefined)
    throw invalidArgument(`${prefix}content`, "or `content_base64` must be given, and not both");
  const { bytes, mediaType } = decodeFile(content_base64, `${prefix}content_base64`);
  return { bytes, mediaType: media_type ?? mediaType };
}
