const continues = (byte = 0) => (byte & 0xc0) === 0x80;

/** A part of a file as text, without the halves of characters at its cut edges. Nothing, for bytes that are no text. */
export function wholeCharacters(
  bytes: Buffer,
  { isCutAtStart, isCutAtEnd }: { isCutAtStart: boolean; isCutAtEnd: boolean },
) {
  let start = 0;
  while (isCutAtStart && start < 3 && continues(bytes[start])) start++;
  try {
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    const text = decoder.decode(bytes.subarray(start), { stream: isCutAtEnd });
    return { text, start, end: start + Buffer.byteLength(text) };
  } catch {
    return undefined;
  }
}
