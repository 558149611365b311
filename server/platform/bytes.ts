import { mapInTurns } from "./pacing";

/** Past this, one copy into fresh memory takes long enough to hold up other callers. */
export const largeBytes = 1024 * 1024;

/** Most bodies arrive in one piece, which needs no copy. */
export function joinChunks(chunks: Buffer[]): Buffer {
  return chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
}

export const lengthOf = (chunks: Uint8Array[]): number => chunks.reduce((sum, { length }) => sum + length, 0);

/** The chunks without their first `count` bytes. Nothing is copied. */
export function skipBytes(chunks: Buffer[], count: number): Buffer[] {
  let left = count;
  return chunks.flatMap((chunk) => {
    const start = Math.max(0, left);
    left -= chunk.length;
    return start < chunk.length ? chunk.subarray(start) : [];
  });
}

/** The first and the last `count` bytes of chunks that hold at least so many. */
export function edgesOf(chunks: Buffer[], count: number): [Buffer, Buffer] {
  return [Buffer.concat(chunks, count), Buffer.concat(skipBytes(chunks, lengthOf(chunks) - count))];
}

/** Bytes as they arrive from another thread, as a `Buffer` again. */
export const asBuffer = ({ buffer, byteOffset, length }: Uint8Array) => Buffer.from(buffer, byteOffset, length);

export async function joinInTurns(chunks: Buffer[], length: number): Promise<Buffer> {
  const joined = Buffer.allocUnsafe(length);
  let filled = 0;
  await mapInTurns(chunks, (chunk) => (filled += chunk.copy(joined, filled)));
  return joined;
}

/** The transfer list that moves large bytes to a thread with no copy. They can't be read here afterwards. */
export function handOver(bytes: Uint8Array | string): ArrayBuffer[] {
  const isWhole = typeof bytes !== "string" && bytes.length === bytes.buffer.byteLength;
  // A smaller one may be the pool that Node's small buffers share.
  return isWhole && bytes.length > Buffer.poolSize ? [bytes.buffer as ArrayBuffer] : [];
}

/** For a limit, which is a whole number of either unit. */
export const describeSize = (bytes: number) => (bytes < 2 ** 20 ? `${bytes / 2 ** 10} KB` : `${bytes / 2 ** 20} MB`);
