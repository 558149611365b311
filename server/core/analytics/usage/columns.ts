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

/** Records in order of their start, column by column. Only the columns that were asked for are there. */
export type Columns = Record<Facet, CodedColumn> & { times: Float64Array; durations: Uint32Array };
export type ColumnName = keyof Columns;

export const columnNames = ["times", "durations", ...Object.keys(facets)] as ColumnName[];

export function labelsIn(columns: Columns, dimension: Dimension) {
  const { facet, labelOf } = dimensions[dimension];
  return { codes: columns[facet].codes, labels: columns[facet].map(labelOf) };
}

const codeArrayFor = (dictionary: unknown[]) => (dictionary.length > 0x10000 ? Uint32Array : Uint16Array);

type Trie = Map<Value, Trie | number>;

function codeFacet(rows: RecordRow[], facet: Facet): CodedColumn {
  const names = facets[facet];
  const [path, leaf] = [names.slice(0, -1), names.at(-1) as keyof Facts];
  const dictionary: Value[][] = [];
  const root: Trie = new Map();
  const codes = rows.map((row) => {
    let node = root;
    for (const name of path) node = (node.get(row[name]) ?? node.set(row[name], new Map()).get(row[name])) as Trie;
    let code = node.get(row[leaf]) as number | undefined;
    if (code === undefined) node.set(row[leaf], (code = dictionary.push(names.map((name) => row[name])) - 1));
    return code;
  });
  return new CodedColumn(facet, new (codeArrayFor(dictionary))(codes), dictionary);
}

function hundredthsOf({ durationMs }: RecordRow): number {
  const hundredths = Math.round((durationMs ?? NaN) * 100);
  return hundredths >= 0 && hundredths < noDuration ? hundredths : noDuration;
}

export function toColumns(rows: RecordRow[], names: Iterable<ColumnName>): Columns {
  const columns = {} as Columns;
  for (const name of names) {
    if (name === "times") columns.times = new Float64Array(rows.map((row) => row.startedAt));
    else if (name === "durations") columns.durations = new Uint32Array(rows.map(hundredthsOf));
    else columns[name] = codeFacet(rows, name);
  }
  return columns;
}

const bytesOf = ({ buffer }: ArrayBufferView) => new Uint8Array(buffer);

/** A coded column is its dictionary as a line of JSON, then its codes. */
export function encodeColumn(column: Columns[ColumnName]): Uint8Array<ArrayBuffer> {
  const pieces =
    column instanceof CodedColumn
      ? [Buffer.from(`${JSON.stringify(column.dictionary)}\n`), bytesOf(column.codes)]
      : [bytesOf(column)];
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
  if (name === "times") return new Float64Array(bufferFrom(0));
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
