/**
 * Gives an array of the asked length, with anything in it, which is valid until the next call. A new one for each block
 * would pile up until a collection, and the allocator keeps a thread's peak.
 */
export function scratchOf<Numbers extends { length: number; subarray(start: number, end: number): Numbers }>(
  Kind: new (length: number) => Numbers,
): (length: number) => Numbers {
  let room = new Kind(0);
  return (length) => {
    if (room.length < length) room = new Kind(length * 2);
    return room.subarray(0, length);
  };
}
