/** One character a byte. For each term in order: its distance from the last, seven bits at a time, then its strength. */
export type TermList = string;

const more = 0x80;

function write(number: number, bytes: number[]): void {
  for (; number >= more; number >>>= 7) bytes.push((number % more) + more);
  bytes.push(number);
}

/** A strength is a byte. */
export function toTermList(terms: Iterable<number>, strengthOf: (term: number) => number): TermList {
  const bytes: number[] = [];
  let last = 0;
  for (const term of Uint32Array.from(terms).sort()) {
    write(term - last, bytes);
    bytes.push(strengthOf(term));
    last = term;
  }
  return Buffer.from(bytes).toString("latin1");
}

export function forEachTerm(list: TermList, visit: (term: number, strength: number) => unknown): void {
  let [term, shift] = [0, 0];
  for (let at = 0; at < list.length; at++) {
    const byte = list.charCodeAt(at);
    term += (byte % more) << shift;
    shift = byte < more ? 0 : shift + 7;
    if (byte < more) visit(term, list.charCodeAt(++at));
  }
}

/** A tenth of the size of the arrays. A 0 ends each list, so a term is written as one more. */
export function packLists(lists: readonly number[][]): string {
  const bytes: number[] = [];
  for (const list of lists) {
    for (const term of list) write(term + 1, bytes);
    bytes.push(0);
  }
  return Buffer.from(bytes).toString("latin1");
}

export function unpackLists(packed: string): number[][] {
  const lists: number[][] = [];
  let list: number[] = [];
  let [number, shift] = [0, 0];
  for (let at = 0; at < packed.length; at++) {
    const byte = packed.charCodeAt(at);
    number += (byte % more) << shift;
    shift += 7;
    if (byte >= more) continue;
    if (number > 0) list.push(number - 1);
    else {
      lists.push(list);
      list = [];
    }
    number = shift = 0;
  }
  return lists;
}
