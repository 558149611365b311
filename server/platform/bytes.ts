import { mapInTurns } from "./pacing";

/** Past this, one copy into fresh memory takes long enough to hold up other callers. */
export const largeBytes = 1024 * 1024;

/** Most bodies arrive in one piece, which needs no copy. */
export function joinChunks(chunks: Buffer[]): Buffer {
  return chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
}

export async function joinInTurns(chunks: Buffer[], length: number): Promise<Buffer> {
  const joined = Buffer.allocUnsafe(length);
  let filled = 0;
  await mapInTurns(chunks, (chunk) => (filled += chunk.copy(joined, filled)));
  return joined;
}

/** The transfer list that moves large bytes to a thread with no copy. They can't be read here afterwards. */
export function handOver(bytes: Uint8Array | string): ArrayBuffer[] {
  const isWhole = typeof bytes !== "string" && bytes.length === bytes.buffer.byteLength;
  return isWhole && bytes.length > largeBytes ? [bytes.buffer as ArrayBuffer] : [];
}
