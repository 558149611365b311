import { asBuffer, largeBytes } from "@/server/platform/bytes";
import { ToolgateError } from "@/server/platform/errors";
import { megabyte } from "@/server/platform/limits";
import type { Upload } from "../../operations/files";

const MAX_HELD_UPLOAD_BYTES = 400 * megabyte;

export const curlAdvice = "Send the file itself as the body, as `curl --data-binary @FILE` does.";

let heldBytes = 0;

/** Bounds the memory of the uploads that have arrived and are not stored yet. */
export async function withUpload<T>({ mediaType, bytes }: Upload, work: (bytes: Buffer) => Promise<T>): Promise<T> {
  if (mediaType === "multipart/form-data")
    throw new ToolgateError("INVALID_ARGUMENTS", `The body is a form, not a file. ${curlAdvice}`);
  const weight = bytes.length > largeBytes ? bytes.length : 0;
  if (heldBytes + weight > MAX_HELD_UPLOAD_BYTES)
    throw new ToolgateError("OVERLOADED", "Other large uploads are being stored. Retry shortly.");
  heldBytes += weight;
  try {
    return await work(asBuffer(bytes));
  } finally {
    heldBytes -= weight;
  }
}
