import { isUtf8 } from "node:buffer";
import type { JsonObject } from "@/server/platform/json";
import type { ToolOutput } from "../../provider";
import { fileOutput } from "./file-output";

const formats = [
  { extension: "png", mediaType: "image/png", start: /^\x89PNG/ },
  { extension: "jpg", mediaType: "image/jpeg", start: /^\xff\xd8\xff/ },
  { extension: "webp", mediaType: "image/webp", start: /^RIFF.{4}WEBP/s },
  { extension: "gif", mediaType: "image/gif", start: /^GIF8[79]a/ },
  { extension: "pdf", mediaType: "application/pdf", start: /^%PDF-/ },
  { extension: "wav", mediaType: "audio/wav", start: /^RIFF.{4}WAVE/s },
  { extension: "mp3", mediaType: "audio/mpeg", start: /^(ID3\p{Cc}|\xff[\xe2\xe3\xf2\xf3\xfa\xfb])/u },
  { extension: "ogg", mediaType: "audio/ogg", start: /^OggS\p{Cc}/u },
  { extension: "flac", mediaType: "audio/flac", start: /^fLaC\p{Cc}/u },
  { extension: "m4a", mediaType: "audio/mp4", start: /^\p{Cc}.{3}ftypM4A/su },
  { extension: "mp4", mediaType: "video/mp4", start: /^\p{Cc}.{3}ftyp/su },
  { extension: "webm", mediaType: "video/webm", start: /^\p{Cc}E\xdf\xa3/u },
];

/** By its first bytes, for a file that comes with no media type. */
export function formatOf(bytes: Buffer) {
  const head = bytes.toString("latin1", 0, 16);
  return formats.find(({ start }) => start.test(head));
}

/** A file of no stated type: as `text` if it is text, and else as an attachment. */
export function showBytes(about: JsonObject, bytes: Buffer): ToolOutput {
  const known = formatOf(bytes)?.mediaType;
  if (known) return fileOutput(about, bytes, known);
  return isUtf8(bytes) && !bytes.includes(0)
    ? { result: { ...about, text: bytes.toString() } }
    : fileOutput(about, bytes, "application/octet-stream");
}
