import { CodedColumn, labelsIn, noDuration, type ColumnName, type Columns } from "./columns";
import { dimensions, type Dimension } from "./dimensions";
import { indexOf, magnitudeOf, magnitudes } from "./place-index";

/** A call matches if it has one of the labels of each condition. */
export interface Filter {
  conditions: [Dimension, string[]][];
  minDurationMs?: number;
}

/** Some of the records of `columns`: those from `start`, up to but not including `end`. */
export interface Slice {
  columns: Columns;
  start: number;
  end: number;
}

export function columnsFor({ conditions, minDurationMs }: Filter): ColumnName[] {
  const names = conditions.map(([dimension]): ColumnName => dimensions[dimension].facet);
  return minDurationMs === undefined ? names : [...names, "durations"];
}

// Below this share of a block, looking records up and sorting them is quicker than a scan.
const fewShare = 1 / 8;

let everyPlace = new Int32Array();
let kept = new Int32Array();

function makeRoom(count: number): void {
  if (everyPlace.length >= count) return;
  everyPlace = new Int32Array(count * 2).map((_, place) => place);
  kept = new Int32Array(count * 2);
}

/** What a filter asks of one column: the codes that pass, and how many records have them. */
interface Test {
  column: CodedColumn | Uint32Array;
  codes: number[];
  passing: number;
  keep(places: Int32Array): Int32Array;
}

function labelTests(columns: Columns, conditions: Filter["conditions"]): Test[] {
  const codesByColumn = new Map<CodedColumn, number[]>();
  for (const [dimension, wanted] of conditions) {
    const column = columns[dimensions[dimension].facet];
    const { labels } = labelsIn(columns, dimension);
    const narrowed = codesByColumn.get(column)?.filter((code) => wanted.includes(labels[code] as string));
    codesByColumn.set(column, narrowed ?? codesOf(labels, wanted));
  }
  return Array.from(codesByColumn, ([column, codes]) => ({
    column,
    codes,
    passing: codes.reduce((count, code) => count + (column.counts[code] as number), 0),
    keep: (places: Int32Array) => keepCodes(places, column, codes),
  })).filter(({ column, passing }) => passing < column.codes.length);
}

function codesOf(labels: string[], wanted: string[]): number[] {
  const codes: number[] = [];
  for (const label of new Set(wanted))
    for (let code = labels.indexOf(label); code >= 0; code = labels.indexOf(label, code + 1)) codes.push(code);
  return codes;
}

/** Records of its first code may still be too quick. */
function durationTest({ durations }: Columns, minMs: number): Test {
  const nearest = Math.round(minMs * 100);
  const least = nearest / 100 < minMs ? nearest + 1 : nearest;
  const codes = magnitudes.slice(magnitudeOf(least));
  const keep = (places: Int32Array) => keepSlow(places, durations, least);
  return { column: durations, codes, passing: indexOf(durations).countOf(codes), keep };
}

/** Those that some record may fail, the strictest first. */
function testsOf(columns: Columns, { conditions, minDurationMs }: Filter): Test[] {
  const tests = labelTests(columns, conditions);
  if (minDurationMs !== undefined) tests.push(durationTest(columns, minDurationMs));
  return tests.sort((a, b) => a.passing - b.passing);
}

const isExact = ({ column }: Test) => column instanceof CodedColumn;
const isWhole = ({ start, end }: Slice, { column }: Test) =>
  end - start === (column instanceof CodedColumn ? column.codes : column).length;
const keepPassing = (places: Int32Array, tests: Test[]) => tests.reduce((left, test) => test.keep(left), places);

/** The places that have those codes of the test's column and pass every test, in no order. */
function lookUp(first: Test, others: Test[], codes = first.codes): Int32Array {
  return keepPassing(indexOf(first.column).placesOf(codes, kept), isExact(first) ? others : [first, ...others]);
}

/** The places of the matching records, in order. They are valid until the next call. */
export function select(slice: Slice, filter: Filter): Int32Array {
  const { columns, start, end } = slice;
  makeRoom(end);
  const tests = testsOf(columns, filter);
  const [first, ...others] = tests;
  if (first?.passing === 0) return kept.subarray(0, 0);
  if (first && isWhole(slice, first) && first.passing < end * fewShare) return lookUp(first, others).sort();
  return keepPassing(everyPlace.subarray(start, end), tests);
}

export function countIn(slice: Slice, filter: Filter): number {
  const [first, ...others] = testsOf(slice.columns, filter);
  if (!first) return slice.end - slice.start;
  if (first.passing === 0) return 0;
  if (!isWhole(slice, first)) return select(slice, filter).length;
  makeRoom(slice.end);
  if (others.length > 0) return lookUp(first, others).length;
  if (isExact(first)) return first.passing;
  return lookUp(first, [], first.codes.slice(0, 1)).length + indexOf(first.column).countOf(first.codes.slice(1));
}

// These loops run once a record, so they use no iterators.

function keepCodes(places: Int32Array, { codes, dictionary }: CodedColumn, wanted: number[]): Int32Array {
  const passes = new Uint8Array(dictionary.length);
  for (const code of wanted) passes[code] = 1;
  const into = kept;
  let count = 0;
  for (let index = 0; index < places.length; index++) {
    const place = places[index] as number;
    into[count] = place;
    count += passes[codes[place] as number] as number;
  }
  return into.subarray(0, count);
}

function keepSlow(places: Int32Array, durations: Uint32Array, least: number): Int32Array {
  const into = kept;
  let count = 0;
  for (let index = 0; index < places.length; index++) {
    const place = places[index] as number;
    const duration = durations[place] as number;
    into[count] = place;
    count += Number(duration >= least) & Number(duration !== noDuration);
  }
  return into.subarray(0, count);
}
