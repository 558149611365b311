import { isUtf8 } from "node:buffer";
import { promisify } from "node:util";
import { constants, crc32, inflateRaw, inflateRawSync } from "node:zlib";
import { type Entry, fromBufferPromise, getFileNameLowLevel, type ZipFile } from "yauzl";
import { largeBytes } from "@/server/platform/bytes";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { mapInTurns } from "@/server/platform/pacing";
import { shorten } from "@/server/platform/text";

/** Far more than a skill's files: macOS doubles them, and a repository has others beside its skills. */
export const MAX_ZIP_ENTRIES = 50_000;

const [STORED, DEFLATED] = [0, 8];
const UTF8_NAME_FLAG = 0x800;
const UNICODE_PATH_FIELD = 0x7075;
const LOCAL_HEADER_BYTES = 30;
const UNIX_HOSTS = [3, 19];
const [TYPE_BITS, LINK_TYPE, FOLDER_TYPE] = [0o170000, 0o120000, 0o040000];
/** Below this, a trip to the thread pool costs more than the work. */
const INLINE_BYTES = 64 * 1024;

export interface ZipEntry {
  /** With forward slashes, and otherwise unchecked. */
  name: string;
  /** The zip does not say what its name's encoding is, and it is not UTF-8. */
  isNameGuessed: boolean;
  kind: "file" | "folder" | "link";
  /** As the directory claims. `read` never gives more or less. */
  size: number;
  executable: boolean;
  /** Why `read` would fail, as far as the directory tells. It reads on from the name. */
  fault?: string;
  read(): Promise<Buffer>;
}

export const showName = (name: string) => JSON.stringify(shorten(name, 200));

export const refuseEntry = (entry: ZipEntry, reason: string) =>
  new ToolgateError("INVALID_ARGUMENTS", `${showName(entry.name)} in the zip ${reason}`);

const damaged = (cause: string) =>
  new ToolgateError("INVALID_ARGUMENTS", `The zip can't be read: ${cause}. Make it again, and send all of its bytes.`);

/** Reads the zip's directory, and unpacks nothing. `nameEncoding` is for names that are not Unicode. */
export async function listZip(bytes: Buffer, nameEncoding?: string): Promise<ZipEntry[]> {
  const entries: ZipEntry[] = [];
  const spans: [start: number, end: number][] = [];
  try {
    const zip = await fromBufferPromise(bytes, { decodeStrings: false });
    if (zip.entryCount > MAX_ZIP_ENTRIES) {
      const message = `The zip has ${zip.entryCount} entries, and the limit is ${MAX_ZIP_ENTRIES}. Zip only the skills.`;
      throw new ToolgateError("TOO_LARGE", message);
    }
    for await (const entry of zip.eachEntry()) {
      entries.push(describe(zip, bytes, entry, nameEncoding));
      const start = entry.relativeOffsetOfLocalHeader;
      spans.push([start, start + LOCAL_HEADER_BYTES + entry.compressedSize]);
    }
  } catch (error) {
    throw error instanceof ToolgateError ? error : damaged(messageOf(error).replace(/[.?]$/, ""));
  }
  spans.sort(([a], [b]) => a - b);
  if (spans.some(([, end], index) => end > (spans[index + 1]?.[0] ?? bytes.length)))
    throw damaged("its entries overlap");
  return entries;
}

function describe(zip: ZipFile, bytes: Buffer, entry: Entry, nameEncoding?: string): ZipEntry {
  const { name, isNameGuessed } = nameOf(entry, nameEncoding);
  const mode = UNIX_HOSTS.includes(entry.versionMadeBy >> 8) ? entry.externalFileAttributes >>> 16 : 0;
  const type = mode & TYPE_BITS;
  return {
    name,
    isNameGuessed,
    // What `zip` read from a pipe has the pipe's type, and is a file all the same.
    kind: name.endsWith("/") || type === FOLDER_TYPE ? "folder" : type === LINK_TYPE ? "link" : "file",
    size: entry.uncompressedSize,
    executable: (mode & 0o100) !== 0,
    fault: faultOf(entry),
    read: () =>
      unpack(zip, bytes, entry).catch(() => {
        throw damaged(`${showName(name)} does not have the size or checksum that the zip gives for it`);
      }),
  };
}

function nameOf({ fileNameRaw, generalPurposeBitFlag, extraFields }: Entry, encoding?: string) {
  const isDeclared = generalPurposeBitFlag & UTF8_NAME_FLAG || extraFields.some(({ id }) => id === UNICODE_PATH_FIELD);
  if (!isDeclared && encoding) {
    return { name: new TextDecoder(encoding).decode(fileNameRaw).replaceAll("\\", "/"), isNameGuessed: false };
  }
  // macOS and Linux write UTF-8 without saying so.
  const flags = isUtf8(fileNameRaw) ? UTF8_NAME_FLAG : 0;
  return { name: getFileNameLowLevel(flags, fileNameRaw, extraFields, false), isNameGuessed: !isDeclared && !flags };
}

function faultOf(entry: Entry): string | undefined {
  if (entry.isEncrypted()) return "is encrypted. Zip it without a password.";
  if (entry.compressionMethod === STORED || entry.compressionMethod === DEFLATED) return undefined;
  return `is compressed by method ${entry.compressionMethod}, which can't be read here. Zip it with Deflate.`;
}

async function unpack(zip: ZipFile, bytes: Buffer, entry: Entry): Promise<Buffer> {
  const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
  const packed = bytes.subarray(fileDataStart, fileDataStart + entry.compressedSize);
  const size = entry.uncompressedSize;
  // One chunk, so that nothing is copied, and no more than was declared, whatever the data holds.
  const options = { maxOutputLength: size + 1, chunkSize: Math.max(size + 1, constants.Z_MIN_CHUNK) };
  const inflate = Math.max(size, packed.length) < INLINE_BYTES ? inflateRawSync : promisify(inflateRaw);
  const content = entry.compressionMethod === STORED || packed.length === 0 ? packed : await inflate(packed, options);
  let checksum = 0;
  await mapInTurns(slicesOf(content, largeBytes), (slice) => (checksum = crc32(slice, checksum)));
  if (content.length !== size || checksum !== entry.crc32) throw new Error("The entry is not as declared.");
  return content;
}

function* slicesOf(bytes: Uint8Array, length: number): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += length) yield bytes.subarray(start, start + length);
}
