import { createHash } from "node:crypto";

// As it is sent. At 10 MiB mcp-proxy drops its upstream.
const resultBytes = 10_000_000;

/** The same for every run, and as hard to compress as real ids. */
const scrambled = (index: number, encoding: "hex" | "base64") =>
  createHash("sha256").update(String(index)).digest(encoding);

/** In a text block, JSON is sent as a string, with its escapes. */
function fill(piece: (index: number) => string, separator: string, isInText = true): string {
  const pieces: string[] = [];
  for (let bytes = 0; bytes < resultBytes;) {
    const next = piece(pieces.length);
    bytes += Buffer.byteLength(isInText ? JSON.stringify(next + separator).slice(1, -1) : next + separator);
    pieces.push(next);
  }
  return pieces.join(separator);
}

const listOf = (item: (index: number) => string, isInText?: boolean) =>
  `{"items":[${fill(item, ",", isInText)}],"next":"page-2"}`;

const order = (id: number) =>
  JSON.stringify({
    id,
    reference: scrambled(id, "hex").slice(0, 12),
    paid: id % 3 === 0,
    customer: { city: ["Zürich", "Lagos", "東京"][id % 3], tags: ["retail", `tier-${id % 5}`] },
  });
const logLine = (at: number) => `${at} INFO Job "${scrambled(at, "hex").slice(0, 8)}" is done → ${at % 977} rows`;
/** Every other one is spelled as no JavaScript number would be. */
const reading = (at: number) => (at % 2 ? String(Math.sin(at)) : `${at % 1000}.0`);

/** Each makes a reply of 10 MB. */
export const shapes = {
  objects: { isStructured: false, make: () => listOf(order) },
  structured: { isStructured: true, make: () => listOf(order, false) },
  numbers: { isStructured: false, make: () => listOf(reading) },
  prose: { isStructured: false, make: () => `Log:\n${fill(logLine, "\n")}` },
  base64: { isStructured: false, make: () => `{"data":"${fill((at) => scrambled(at, "base64").slice(0, 40), "")}"}` },
};

export type ShapeName = keyof typeof shapes;
export const shapeNames = Object.keys(shapes) as ShapeName[];
