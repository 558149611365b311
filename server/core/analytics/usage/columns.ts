import { dimensions, facets, type Dimension, type Facet, type Facts } from "./dimensions";

export type RecordRow = Facts & { id: string; startedAt: number; durationMs: number | null };

/** Durations are whole hundredths of a millisecond, as log rows show them. This one stands for none. */
export const noDuration = 0xffffffff;

type Value = Facts[keyof Facts];

/** A facet of many records: each one's place in the dictionary. */
export class CodedColumn {
  private readonly derived = new Map<unknown, unknown[]>();
  private counted: Uint32Array | undefined;

  constructor(
    private readonly facet: Facet,
    readonly codes: Uint16Array | Uint32Array,
    readonly dictionary: Value[][],
  ) {}

  /** How many records have each entry of the dictionary. */
  get counts(): Uint32Array {
    if (this.counted) return this.counted;
    const counts = new Uint32Array(this.dictionary.length);
    const { codes } = this;
    for (let place = 0; place < codes.length; place++) (counts[codes[place] as number] as number)++;
    return (this.counted = counts);
  }

  /** What `derive` makes of each entry of the dictionary. It is worked out once. */
  map<T>(derive: (facts: Facts) => T): T[] {
    if (!this.derived.has(derive)) this.derived.set(derive, this.mapAfresh(derive));
    return this.derived.get(derive) as T[];
  }

  /** For what is seldom asked again, and so not worth keeping. */
  mapAfresh<T>(derive: (facts: Facts) => T): T[] {
    const names: readonly string[] = facets[this.facet];
    const factsOf = (entry: Value[]) => {
      const facts: Record<string, Value | undefined> = {};
      names.forEach((name, index) => (facts[name] = entry[index]));
      return facts as Facts;
    };
    return this.dictionary.map((entry) => derive(factsOf(entry)));
  }
}

/** When many records started, in order: each as its distance from the first, which takes half the memory. */
export class TimeColumn {
  readonly firstMs: number;
  readonly offsets: Uint32Array | Float64Array;

  constructor(times: Float64Array) {
    const firstMs = (this.firstMs = times[0] ?? 0);
    const offsets = new Uint32Array(times.length);
    let fits = true;
    for (let place = 0; place < times.length; place++) {
      offsets[place] = (times[place] as number) - firstMs;
      fits &&= firstMs + (offsets[place] as number) === times[place];
    }
    // They span over 49 days.
    this.offsets = fits ? offsets : times.map((ms) => ms - firstMs);
  }

  at(place: number): number {
    return this.firstMs + (this.offsets[place] as number);
  }

  /** The first place of a record that started then or later. */
  placeOf(ms: number): number {
    return placeOf(this.offsets, ms - this.firstMs);
  }
}

/** Records in order of their start, column by column. Only the columns that were asked for are there. */
export type Columns = Record<Facet, CodedColumn> & { times: TimeColumn; durations: Uint32Array };
export type ColumnName = keyof Columns;

export const columnNames = ["times", "durations", ...Object.keys(facets)] as ColumnName[];

export function labelsIn(columns: Columns, dimension: Dimension) {
  const { facet, labelOf } = dimensions[dimension];
  return { codes: columns[facet].codes, labels: columns[facet].map(labelOf) };
}

const codeArrayFor = (dictionary: unknown[]) => (dictionary.length > 0x10000 ? Uint32Array : Uint16Array);

type Trie = Map<Value, Trie | number>;

/** Takes records one by one, and keeps only what its column needs of them. */
interface Builder {
  add(row: RecordRow): void;
  finish(): Columns[ColumnName];
}

function facetBuilder(facet: Facet): Builder {
  const names = facets[facet];
  const [path, leaf] = [names.slice(0, -1), names.at(-1) as keyof Facts];
  const [codes, dictionary] = [[] as number[], [] as Value[][]];
  const root: Trie = new Map();
  return {
    add(row) {
      let node = root;
      for (const name of path) node = (node.get(row[name]) ?? node.set(row[name], new Map()).get(row[name])) as Trie;
      let code = node.get(row[leaf]) as number | undefined;
      if (code === undefined) node.set(row[leaf], (code = dictionary.push(names.map((name) => row[name])) - 1));
      codes.push(code);
    },
    finish: () => new CodedColumn(facet, new (codeArrayFor(dictionary))(codes), dictionary),
  };
}

function hundredthsOf({ durationMs }: RecordRow): number {
  const hundredths = Math.round((durationMs ?? NaN) * 100);
  return hundredths >= 0 && hundredths < noDuration ? hundredths : noDuration;
}

function builderOf(name: ColumnName): Builder {
  const numbers: number[] = [];
  if (name === "times")
    return { add: (row) => numbers.push(row.startedAt), finish: () => new TimeColumn(new Float64Array(numbers)) };
  if (name === "durations")
    return { add: (row) => numbers.push(hundredthsOf(row)), finish: () => new Uint32Array(numbers) };
  return facetBuilder(name);
}

/** For records that are read a few at a time, oldest first. */
export function columnsBuilder(names: Iterable<ColumnName>) {
  const builders = Array.from(names, (name) => [name, builderOf(name)] as const);
  return {
    add(rows: RecordRow[]): void {
      for (const [, builder] of builders) for (const row of rows) builder.add(row);
    },
    finish: () => Object.fromEntries(builders.map(([name, builder]) => [name, builder.finish()])) as Columns,
  };
}

export function toColumns(rows: RecordRow[], names: Iterable<ColumnName>): Columns {
  const builder = columnsBuilder(names);
  builder.add(rows);
  return builder.finish();
}

const bytesOf = ({ buffer }: ArrayBufferView) => new Uint8Array(buffer);

/** A coded column is its dictionary as a line of JSON, then its codes. */
export function encodeColumn(column: Columns[ColumnName]): Uint8Array<ArrayBuffer> {
  const pieces =
    column instanceof CodedColumn
      ? [Buffer.from(`${JSON.stringify(column.dictionary)}\n`), bytesOf(column.codes)]
      : [
          bytesOf(
            column instanceof TimeColumn ? new Float64Array(column.offsets).map((ms) => column.firstMs + ms) : column,
          ),
        ];
  return new Uint8Array(Buffer.concat(pieces));
}

const maxSharedEntries = 100_000;
const sharedEntries = new Map<string, Value[]>();

/** Each block names the same tools and members again. Held once each, they take a fraction of the memory. */
function shareEntries(dictionary: Value[][]): void {
  if (sharedEntries.size > maxSharedEntries) sharedEntries.clear();
  dictionary.forEach((entry, code) => {
    const text = JSON.stringify(entry);
    const known = sharedEntries.get(text);
    if (known) dictionary[code] = known;
    else sharedEntries.set(text, entry);
  });
}

export function decodeColumn(name: ColumnName, bytes: Buffer): Columns[ColumnName] {
  // A copy, since a typed array must be aligned.
  const bufferFrom = (start: number) => new Uint8Array(bytes.subarray(start)).buffer;
  if (name === "times") return new TimeColumn(new Float64Array(bufferFrom(0)));
  if (name === "durations") return new Uint32Array(bufferFrom(0));
  const lineEnd = bytes.indexOf("\n");
  const dictionary = JSON.parse(bytes.toString("utf8", 0, lineEnd)) as Value[][];
  if (name !== "session") shareEntries(dictionary);
  return new CodedColumn(name, new (codeArrayFor(dictionary))(bufferFrom(lineEnd + 1)), dictionary);
}

/** The first place in `sorted` whose value is at least `value`. */
export function placeOf(sorted: ArrayLike<number>, value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
