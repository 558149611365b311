import { compressionsAlgorithms, compressionsAlgorithmsByBitmask, Writer } from "@platformatic/kafka";
import { expect, test } from "vitest";
import { mendCodecs } from "./compression";

test("snappy is read bare, and in the blocks that Java's producer writes", () => {
  mendCodecs();
  const { snappy } = compressionsAlgorithms;
  const unpack = (packed: Buffer) => compressionsAlgorithmsByBitmask[snappy.bitmask]?.decompressSync(packed).toString();
  const blocks = ["first ", "second"].map((text) => Buffer.from(snappy.compressSync(Buffer.from(text))));
  const head = Buffer.from("82534e41505059000000000100000001", "hex");
  const framed = Buffer.concat([head, ...blocks.map((block) => Writer.create().appendBytes(block, false).buffer)]);
  expect([unpack(blocks[0] as Buffer), unpack(framed)]).toEqual(["first ", "first second"]);
});
