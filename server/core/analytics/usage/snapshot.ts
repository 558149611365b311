import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createDeflate, inflateSync } from "node:zlib";
import type { Grouped } from "./group";

const groupsInPiece = 100;

function* piecesOf({ total, groups }: Grouped): Generator<string> {
  yield `{"total":${JSON.stringify(total)},"groups":[`;
  for (let start = 0; start < groups.length; start += groupsInPiece)
    yield (start > 0 ? "," : "") + JSON.stringify(groups.slice(start, start + groupsInPiece)).slice(1, -1);
  yield "]}";
}

/** Compressed JSON. It is made piece by piece, since the whole text and its copies would outweigh the scan. */
export async function packSnapshot(grouped: Grouped): Promise<string> {
  return (await buffer(Readable.from(piecesOf(grouped)).pipe(createDeflate({ level: 1 })))).toString("base64");
}

export const unpackSnapshot = (content: string) =>
  JSON.parse(inflateSync(Buffer.from(content, "base64")).toString()) as Grouped;
