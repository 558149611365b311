/** One character a byte. For each term in order: its distance from the last, seven bits at a time, then its strength. */
export type TermList = string;

const more = 0x80;

/** A strength is a byte. */
export function toTermList(terms: Iterable<number>, strengthOf: (term: number) => number): TermList {
  const bytes: number[] = [];
  let last = 0;
  for (const term of Uint32Array.from(terms).sort()) {
    let distance = term - last;
    for (; distance >= more; distance >>>= 7) bytes.push((distance % more) + more);
    bytes.push(distance, strengthOf(term));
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
