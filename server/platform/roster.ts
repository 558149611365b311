/**
 * What is under way just now, for things that come and go with every call. A `Set` would keep each of them alive until
 * the next full collection, since V8's discarded tables link to their successors and still hold their entries.
 */
export class Roster<Item> {
  private readonly items: Item[] = [];

  get size(): number {
    return this.items.length;
  }

  add(item: Item): void {
    this.items.push(item);
  }

  delete(item: Item): void {
    const index = this.items.indexOf(item);
    if (index === -1) return;
    const last = this.items.pop() as Item;
    if (index < this.items.length) this.items[index] = last;
  }

  /** Over a copy, in no order, so that items may leave meanwhile. */
  [Symbol.iterator](): Iterator<Item> {
    return this.items.slice().values();
  }
}
