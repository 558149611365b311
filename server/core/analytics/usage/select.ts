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

let everyPlace = new Uint32Array();
let kept = new Uint32Array();

/** The places of the matching records, in order. They are valid until the next call. */
export function select({ columns, start, end }: Slice, { conditions, minDurationMs }: Filter): Uint32Array {
  if (everyPlace.length < end) {
    everyPlace = new Uint32Array(end * 2).map((_, place) => place);
    kept = new Uint32Array(end * 2);
  }
  const tests = conditions.map(([dimension, wanted]) => {
    const { codes, labels } = labelsIn(columns, dimension);
    const passes = new Uint8Array(labels.length);
    for (const label of wanted)
      for (let code = labels.indexOf(label); code >= 0; code = labels.indexOf(label, code + 1)) passes[code] = 1;
    return { codes, passes };
  });
  let places: Uint32Array = everyPlace.subarray(start, tests.every(({ passes }) => passes.includes(1)) ? end : start);
  for (const { codes, passes } of tests) if (passes.includes(0)) places = keepCodes(places, codes, passes);
  return minDurationMs === undefined ? places : keepSlow(places, columns.durations, minDurationMs);
}

// These loops run once a record, so they have neither iterators nor branches.

function keepCodes(places: Uint32Array, codes: Uint16Array | Uint32Array, passes: Uint8Array): Uint32Array {
  const into = kept;
  let count = 0;
  for (let index = 0; index < places.length; index++) {
    const place = places[index] as number;
    into[count] = place;
    count += passes[codes[place] as number] as number;
  }
  return into.subarray(0, count);
}

function keepSlow(places: Uint32Array, durations: Uint32Array, minMs: number): Uint32Array {
  const into = kept;
  const nearest = Math.round(minMs * 100);
  const least = nearest / 100 < minMs ? nearest + 1 : nearest;
  let count = 0;
  for (let index = 0; index < places.length; index++) {
    const place = places[index] as number;
    const duration = durations[place] as number;
    into[count] = place;
    count += Number(duration >= least) & Number(duration !== noDuration);
  }
  return into.subarray(0, count);
}
