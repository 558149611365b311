import { labelsIn, noDuration, type ColumnName, type Columns } from "./columns";
import { dimensions, type Dimension } from "./dimensions";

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

let everyPlace = new Int32Array();
let kept = new Int32Array();

/** The conditions that some record fails, the strictest first, each with how many records pass it. */
function testsOf(columns: Columns, { conditions }: Filter) {
  const tests = conditions.map(([dimension, wanted]) => {
    const { codes, labels } = labelsIn(columns, dimension);
    const { counts } = columns[dimensions[dimension].facet];
    const passes = new Uint8Array(labels.length);
    let passing = 0;
    for (const label of new Set(wanted)) {
      for (let code = labels.indexOf(label); code >= 0; code = labels.indexOf(label, code + 1)) {
        passes[code] = 1;
        passing += counts[code] as number;
      }
    }
    return { codes, passes, passing };
  });
  return tests.filter(({ codes, passing }) => passing < codes.length).sort((a, b) => a.passing - b.passing);
}

/** The places of the matching records, in order. They are valid until the next call. */
export function select({ columns, start, end }: Slice, filter: Filter, tests = testsOf(columns, filter)): Int32Array {
  if (everyPlace.length < end) {
    everyPlace = new Int32Array(end * 2).map((_, place) => place);
    kept = new Int32Array(end * 2);
  }
  let places: Int32Array = everyPlace.subarray(start, tests[0]?.passing === 0 ? start : end);
  for (const { codes, passes } of tests) places = keepCodes(places, codes, passes);
  return filter.minDurationMs === undefined ? places : keepSlow(places, columns.durations, filter.minDurationMs);
}

/** With one condition on a whole block, its dictionary holds the answer. */
export function countIn(slice: Slice, filter: Filter): number {
  const tests = testsOf(slice.columns, filter);
  const only = tests.length === 1 && filter.minDurationMs === undefined ? tests[0] : undefined;
  return only?.codes.length === slice.end - slice.start ? only.passing : select(slice, filter, tests).length;
}

// These loops run once a record, so they use no iterators.

function keepCodes(places: Int32Array, codes: Uint16Array | Uint32Array, passes: Uint8Array): Int32Array {
  const into = kept;
  let count = 0;
  for (let index = 0; index < places.length; index++) {
    const place = places[index] as number;
    into[count] = place;
    count += passes[codes[place] as number] as number;
  }
  return into.subarray(0, count);
}

function keepSlow(places: Int32Array, durations: Uint32Array, minMs: number): Int32Array {
  const into = kept;
  const nearest = Math.round(minMs * 100);
  const least = nearest / 100 < minMs ? nearest + 1 : nearest;
  let count = 0;
  for (let index = 0; index < places.length; index++) {
    const place = places[index] as number;
    const duration = durations[place] as number;
    if (duration >= least && duration !== noDuration) into[count++] = place;
  }
  return into.subarray(0, count);
}
