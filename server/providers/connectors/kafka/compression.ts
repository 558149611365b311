import { gunzipSync } from "node:zlib";
import { compressionsAlgorithms } from "@platformatic/kafka";
import { limits } from "@/server/platform/limits";

const xerialMark = Buffer.from("\x82SNAPPY\0", "latin1");
const xerialHeadBytes = 16;

/**
 * Mends the client's table of codecs, which its parser reads. It knows only bare snappy, while Kafka's Java producer
 * writes snappy as xerial's list of blocks, and it unpacks gzip to any size.
 */
export function mendCodecs(): void {
  const { snappy, gzip } = compressionsAlgorithms;
  const unpackBlock = snappy.decompressSync;
  Object.assign(gzip, {
    decompressSync: (packed: Buffer) => gunzipSync(packed, { maxOutputLength: limits.upstreamReplyBytes }),
  });
  Object.assign(snappy, {
    decompressSync(packed: Buffer) {
      if (!packed.subarray(0, xerialMark.length).equals(xerialMark)) return unpackBlock(packed);
      const blocks: Buffer[] = [];
      for (let at = xerialHeadBytes; at < packed.length;) {
        const end = at + 4 + packed.readUInt32BE(at);
        blocks.push(Buffer.from(unpackBlock(packed.subarray(at + 4, end))));
        at = end;
      }
      return Buffer.concat(blocks);
    },
  });
}
