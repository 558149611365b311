import { largeBytes } from "@/server/platform/bytes";
import { type ContentSource, readFiles } from "../contents";
import type { FileEntry } from "../tree";

export interface LoadedFile {
  file: FileEntry;
  bytes: Uint8Array;
}

/** The files in order, about a megabyte at a time, ready to move to a worker thread. */
export async function* loadBatches(source: ContentSource, files: FileEntry[]): AsyncGenerator<LoadedFile[]> {
  let batch: LoadedFile[] = [];
  let batchBytes = 0;
  for await (const [file, bytes] of readFiles(source, files)) {
    // Small files with equal contents share their bytes, and a view would take its whole buffer along.
    batch.push({ file, bytes: bytes.length < largeBytes ? new Uint8Array(bytes) : bytes });
    if ((batchBytes += bytes.length) < largeBytes) continue;
    yield batch;
    [batch, batchBytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
