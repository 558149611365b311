import { noDuration, type CodedColumn } from "./columns";

/** A column's places in order of their codes, so that a filter visits only the records that have its codes. */
export class PlaceIndex {
  private readonly starts: Uint32Array;
  private readonly places: Uint16Array | Uint32Array;

  constructor(codes: Uint16Array | Uint32Array, codeCount: number) {
    const starts = (this.starts = new Uint32Array(codeCount + 1));
    const places = (this.places = new (codes.length > 0x10000 ? Uint32Array : Uint16Array)(codes.length));
    for (let place = 0; place < codes.length; place++) (starts[(codes[place] as number) + 1] as number)++;
    for (let code = 0; code < codeCount; code++) (starts[code + 1] as number) += starts[code] as number;
    const next = starts.slice();
    for (let place = 0; place < codes.length; place++) places[(next[codes[place] as number] as number)++] = place;
  }

  countOf(codes: number[]): number {
    return codes.reduce((count, code) => count + (this.starts[code + 1] as number) - (this.starts[code] as number), 0);
  }

  /** Fills the start of `into`, and answers that part. */
  placesOf(codes: number[], into: Int32Array): Int32Array {
    const { starts, places } = this;
    let count = 0;
    for (const code of codes) {
      const end = starts[code + 1] as number;
      for (let index = starts[code] as number; index < end; index++) into[count++] = places[index] as number;
    }
    return into.subarray(0, count);
  }
}

/** A duration's code is its length in bits. The one after the last stands for no duration. */
export const magnitudes = Array.from({ length: 33 }, (_, bits) => bits);
export const magnitudeOf = (hundredths: number) =>
  hundredths >= noDuration ? magnitudes.length : 32 - Math.clz32(hundredths);

const indexes = new WeakMap<object, PlaceIndex>();

/** Made on first use, and kept for as long as the column is. */
export function indexOf(column: CodedColumn | Uint32Array): PlaceIndex {
  let index = indexes.get(column);
  if (index) return index;
  if (column instanceof Uint32Array) index = new PlaceIndex(column.map(magnitudeOf), magnitudes.length + 1);
  else index = new PlaceIndex(column.codes, column.dictionary.length);
  indexes.set(column, index);
  return index;
}
