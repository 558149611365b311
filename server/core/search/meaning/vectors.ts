import { meaningLimits } from "../tuning/limits";

/** An embedding at a byte a dimension, which changes a similarity by about a thousandth. */
export interface Vector {
  values: Int8Array;
  norm: number;
  /** The side that it takes of each of many random planes. Vectors that are near differ in few of them. */
  signs: Int32Array;
}

const maxSigns = 1024;

/** Only the direction counts, so each is scaled to fill its bytes. */
export function quantize(numbers: readonly number[]): Int8Array {
  let largest = 0;
  for (const number of numbers) largest = Math.max(largest, Math.abs(number));
  const values = new Int8Array(numbers.length);
  for (let i = 0; largest > 0 && i < values.length; i++)
    values[i] = Math.round(((numbers[i] as number) / largest) * 127);
  return values;
}

export function vectorOf(values: Int8Array): Vector {
  return { values, norm: Math.sqrt(dot(values, values)), signs: signsOf(values) };
}

/** The cosine. An empty vector is like nothing. */
export function similarity(a: Vector, b: Vector): number {
  return dot(a.values, b.values) / (a.norm * b.norm || 1);
}

function dot(a: Int8Array, b: Int8Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum = (sum + (a[i] as number) * (b[i] as number)) | 0;
  return sum;
}

function countBits(word: number): number {
  word = (word - ((word >>> 1) & 0x55555555)) | 0;
  word = (word & 0x33333333) + ((word >>> 2) & 0x33333333);
  return Math.imul((word + (word >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

// Reused, since a new one for each of 13,000 vectors is 100 MB for the collector.
const scratch = new Int32Array(meaningLimits.maxDimensions);

/**
 * The dimensions' own signs would say little of a sparse vector, or of a model whose vectors all lean one way. So it is
 * first rotated: fixed random flips, then a Walsh-Hadamard transform.
 */
function signsOf(values: Int8Array): Int32Array {
  const size = Math.max(32, 2 ** Math.ceil(Math.log2(values.length)));
  const rotated = scratch.fill(0, 0, size);
  for (let i = 0, random = 1; i < values.length; i++) {
    random = Math.imul(random, 1_664_525) + 1_013_904_223;
    rotated[i] = (random | 0) < 0 ? -(values[i] as number) : (values[i] as number);
  }
  for (let half = 1; half < size; half *= 2)
    for (let start = 0; start < size; start += 2 * half)
      for (let i = start; i < start + half; i++) {
        const a = rotated[i] as number;
        const b = rotated[i + half] as number;
        rotated[i] = a + b;
        rotated[i + half] = a - b;
      }
  const signs = new Int32Array(Math.min(size, maxSigns) / 32);
  for (let i = 0; i < signs.length * 32; i++)
    signs[i >> 5] = (signs[i >> 5] as number) | (((rotated[i] as number) >>> 31) << (i & 31));
  return signs;
}

/** Tools' vectors by position. Their signs lie in one array, as a scan would otherwise mostly wait for memory. */
export class VectorTable {
  readonly toolIds: string[] = [];
  readonly vectors: Vector[] = [];
  private signs = new Int32Array(0);

  get size(): number {
    return this.vectors.length;
  }

  add(toolId: string, vector: Vector): void {
    const start = this.size * vector.signs.length;
    if (start === this.signs.length) {
      const grown = new Int32Array(2 * start || vector.signs.length);
      grown.set(this.signs);
      this.signs = grown;
    }
    this.signs.set(vector.signs, start);
    this.toolIds.push(toolId);
    this.vectors.push(vector);
  }

  /** The positions, roughly the nearest to `query` first, at a small part of the cost of comparing them exactly. */
  roughOrder({ signs: own }: Vector): Uint32Array {
    const { signs, size } = this;
    const distances = new Uint16Array(size);
    const starts = new Uint32Array(maxSigns + 2);
    for (let position = 0, at = 0; position < size; position++) {
      let distance = 0;
      for (let i = 0; i < own.length; i++) distance += countBits((own[i] as number) ^ (signs[at++] as number));
      distances[position] = distance;
      (starts[distance + 1] as number)++;
    }
    // A counting sort.
    for (let i = 1; i < starts.length; i++) (starts[i] as number) += starts[i - 1] as number;
    const order = new Uint32Array(size);
    for (let position = 0; position < size; position++)
      order[(starts[distances[position] as number] as number)++] = position;
    return order;
  }
}
