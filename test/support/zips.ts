import { crc32, deflateRawSync } from "node:zlib";
import { fromBufferPromise } from "yauzl";
import { toReply } from "./clients";
import { operator } from "./gateway";

export interface ZipItem {
  name: string | Buffer;
  content?: string | Buffer;
  /** A Unix mode. Without one, the entry is as Windows writes it. */
  mode?: number;
  /** 1 is encrypted, 8 has a data descriptor, 0x800 has a UTF-8 name. */
  flags?: number;
  /** Of compression. */
  level?: number;
  /** What the directory says in place of the truth. */
  claims?: { size?: number; checksum?: number; method?: number; offset?: number };
}

function fields(widths: string, ...values: number[]): Buffer {
  return Buffer.concat(
    values.map((value, index) => {
      const bytes = Buffer.alloc(Number(widths[index]));
      bytes.writeUIntLE(value, 0, bytes.length);
      return bytes;
    }),
  );
}

/** Written by hand, since zip libraries refuse to write the odd and faulty entries that importers meet. */
export function zipOf(items: ZipItem[] | Record<string, string | Buffer>, comment = ""): Buffer {
  const list: ZipItem[] = Array.isArray(items)
    ? items
    : Object.entries(items).map(([name, content]) => ({ name, content }));
  const [locals, directory]: [Buffer[], Buffer[]] = [[], []];
  let offset = 0;
  for (const { content = "", mode, flags = 0, level, claims = {}, ...item } of list) {
    const [name, packed] = [Buffer.from(item.name), deflateRawSync(content, { level })];
    const sums = fields(
      "444",
      claims.checksum ?? crc32(content),
      packed.length,
      claims.size ?? Buffer.byteLength(content),
    );
    const kind = fields("2224", 20, flags, claims.method ?? 8, 0x5a210000);
    const lengths = fields("22", name.length, 0);
    const [before, after] = flags & 8 ? [Buffer.alloc(12), [fields("4", 0x08074b50), sums]] : [sums, []];
    const local = Buffer.concat([fields("4", 0x04034b50), kind, before, lengths, name, packed, ...after]);
    const place = fields("22244", 0, 0, 0, (mode ?? 0) * 0x10000, claims.offset ?? offset);
    directory.push(Buffer.concat([fields("42", 0x02014b50, mode ? 0x31e : 20), kind, sums, lengths, place, name]));
    locals.push(local);
    offset += local.length;
  }
  const listing = Buffer.concat(directory);
  const end = fields("4422442", 0x06054b50, 0, list.length, list.length, listing.length, offset, comment.length);
  return Buffer.concat([...locals, listing, end, Buffer.from(comment)]);
}

/** Each entry by its name. A folder's ends in a slash. */
export async function unzip(bytes: Buffer): Promise<Record<string, { content: Buffer; mode: number }>> {
  const zip = await fromBufferPromise(bytes);
  const entries: Awaited<ReturnType<typeof unzip>> = {};
  for await (const entry of zip.eachEntry()) {
    const content = Buffer.concat(await (await zip.openReadStreamPromise(entry)).toArray());
    entries[entry.fileName] = { content, mode: (entry.externalFileAttributes >>> 16) & 0o777 };
  }
  return entries;
}

export const skillFile = (name: string, body = "Knead.\n") =>
  `---\nname: ${name}\ndescription: Bake bread.\n---\n\n${body}`;

/** The routes that carry files. */
export function fileClient(url: string, apiKey = operator.apiKey) {
  const authorization = `Bearer ${apiKey}`;
  const send = (route: string, body: string | Buffer, type = "application/octet-stream") => {
    const [method, path] = route.split(" ");
    const headers = { authorization, "content-type": type };
    return toReply(fetch(`${url}/api/v1${path}`, { method, headers, body: new Uint8Array(Buffer.from(body)) }));
  };
  async function get(path: string) {
    const reply = await fetch(`${url}/api/v1${path}`, { headers: { authorization } });
    return { status: reply.status, headers: reply.headers, bytes: Buffer.from(await reply.arrayBuffer()) };
  }
  return {
    send,
    get,
    importZip: (items: Parameters<typeof zipOf>[0], query = "") =>
      send(`POST /skills/import${query}`, zipOf(items), "application/zip"),
    download: async (skillId: string, query = "") => unzip((await get(`/skills/${skillId}/download${query}`)).bytes),
  };
}
