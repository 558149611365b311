import { randomBytes } from "node:crypto";
import { promisify } from "node:util";
import { deflateRaw, inflateRaw } from "node:zlib";
import { z } from "zod";
import { megabyte } from "@/server/platform/limits";
import { decrypt, encrypt, Keyring, nonceLength } from "@/server/platform/crypto/keyring";
import { digest } from "@/server/platform/crypto/tokens";
import { StartupError } from "@/server/platform/errors";
import { version } from "@/server/platform/version";
import type { Batch, Snapshot } from "./snapshot";

// A backup is one line of words, and then frames that each start with their length. The first frame is the header, as
// plain JSON. Each other is a batch as JSON, deflated and encrypted under its number and the header. The last is `null`.
// So a frame that is altered, moved, dropped or another backup's is found, and so is a file that ends early.

const firstLine = Buffer.from("Toolgate backup\n");
const format = 1;
const lengthBytes = 4;
const [maxHeaderBytes, maxFrameBytes] = [megabyte, 256 * megabyte];

const headerShape = z.object({
  format: z.number(),
  version: z.string(),
  createdAt: z.string(),
  migrations: z.array(z.string()).min(1),
  secretKeyId: z.string().regex(/^[0-9a-f]+$/),
  salt: z.string(),
  /** Only if whoever made the backup asked for that. */
  rootSecret: z.string().optional(),
});

export type BackupHeader = z.infer<typeof headerShape>;

export interface Backup {
  header: BackupHeader;
  /** Throws at the first fault, which may be after the last batch. */
  batches(secret: string): AsyncIterable<Batch>;
}

function frameCipher(secret: string, { salt }: BackupHeader, headerBytes: Buffer) {
  const key = Buffer.from(new Keyring(secret).secretFor(`backup ${salt}`), "base64url");
  const binding = digest(headerBytes.toString("latin1"));
  let frames = 0;
  const nextNonce = () => {
    const nonce = Buffer.alloc(nonceLength);
    nonce.writeUIntBE(frames++, 0, 6);
    return nonce;
  };
  return {
    seal: async (batch: Batch | null) =>
      encrypt(key, nextNonce(), await promisify(deflateRaw)(JSON.stringify(batch), { level: 1 }), binding),
    open: (frame: Buffer) => decrypt(key, nextNonce(), frame, binding),
  };
}

function framed(bytes: Buffer): Buffer {
  const length = Buffer.alloc(lengthBytes);
  length.writeUInt32BE(bytes.length);
  return Buffer.concat([length, bytes]);
}

export async function* encodeBackup(snapshot: Snapshot, secret: string, withSecret: boolean): AsyncGenerator<Buffer> {
  const { migrations, secretKeyId, batches } = snapshot;
  const header: BackupHeader = {
    ...{ format, version, createdAt: new Date().toISOString(), migrations, secretKeyId },
    salt: randomBytes(16).toString("base64url"),
    rootSecret: withSecret ? secret : undefined,
  };
  const headerBytes = Buffer.from(JSON.stringify(header));
  const { seal } = frameCipher(secret, header, headerBytes);
  yield Buffer.concat([firstLine, framed(headerBytes)]);
  for await (const batch of batches) yield framed(await seal(batch));
  yield framed(await seal(null));
}

const refused = (problem: string) => new StartupError(`${problem}. Nothing was changed.`);
const damaged = () => refused("The backup is damaged: it is not as it was written. Copy it again, or use another");

/** Hands out a stream's bytes in the sizes that are asked for, or fewer at its end. */
function byteTaker(source: AsyncIterable<Buffer>): (count: number) => Promise<Buffer> {
  const chunks = source[Symbol.asyncIterator]();
  let rest: Buffer = Buffer.alloc(0);
  return async (count) => {
    const held = [rest];
    for (let length = rest.length; length < count;) {
      const next = await chunks.next();
      if (next.done) break;
      held.push(next.value);
      length += next.value.length;
    }
    const all = held.length === 1 ? rest : Buffer.concat(held);
    rest = all.subarray(count);
    return all.subarray(0, count);
  };
}

function parseHeader(bytes: Buffer): BackupHeader {
  let given: unknown;
  try {
    given = JSON.parse(bytes.toString());
  } catch {
    throw damaged();
  }
  if (z.object({ format: z.number().gt(format) }).safeParse(given).success)
    throw refused("The backup comes from a newer Toolgate, in a format that this one can't read. Upgrade this one");
  const { data } = headerShape.safeParse(given);
  if (!data) throw damaged();
  return data;
}

export async function decodeBackup(source: AsyncIterable<Buffer>): Promise<Backup> {
  const take = byteTaker(source);
  async function takeWhole(count: number): Promise<Buffer> {
    const bytes = await take(count);
    if (bytes.length < count) throw refused("The backup is cut short. Copy it again, or use another");
    return bytes;
  }
  async function takeFrame(maxBytes: number): Promise<Buffer> {
    const length = (await takeWhole(lengthBytes)).readUInt32BE();
    if (length > maxBytes) throw damaged();
    return takeWhole(length);
  }

  if (!firstLine.equals(await take(firstLine.length))) throw refused("That is no file that `toolgate backup` wrote");
  const headerBytes = await takeFrame(maxHeaderBytes);
  const header = parseHeader(headerBytes);
  return {
    header,
    async *batches(secret) {
      const { open } = frameCipher(secret, header, headerBytes);
      for (;;) {
        const frame = await takeFrame(maxFrameBytes);
        const batch = await Promise.resolve(frame)
          .then(open)
          .then((packed) => promisify(inflateRaw)(packed))
          .then((text) => JSON.parse(text.toString()) as Batch | null)
          .catch(() => Promise.reject(damaged()));
        if (!batch) break;
        yield batch;
      }
      if ((await take(1)).length > 0) throw damaged();
    },
  };
}
