import { joinInTurns, lengthOf } from "@/server/platform/bytes";
import { messageOf } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { logger } from "@/server/platform/logger";
import type { Core } from "../core";
import type { Presence } from "./copies";

/** `to_agent` and `from_agent` carry a message of one copy, for the task or service link `id`. */
export type Note =
  | { kind: "who" }
  | { kind: "present" | "gone"; presence: Presence }
  | {
      kind: "to_agent" | "from_agent";
      presence: Pick<Presence, "id" | "organizationId">;
      id: string;
      isTask?: boolean;
    };

interface Envelope {
  note: Note;
  /** The message itself as base64, or where its pieces are. */
  inline?: string;
  stored?: { messageId: string; count: number };
}

const [mark, everyone, binding] = ["network", "*", "network relay"];
// A notification holds 8,000 bytes, and this is encoded twice.
const [inlineBytes, pieceBytes] = [3500, 256 * 1024];
const abandonedAfterMs = 15 * 60_000;

/** Steps with one key run in order, and a step with none after all that came before it. */
class InOrder {
  private readonly last = new Map<string, Promise<void>>();

  add(key: string | undefined, step: () => Promise<void>): void {
    const before = key === undefined ? this.settled() : Promise.resolve(this.last.get(key));
    const place = key ?? newId();
    const done = before
      .then(step)
      .catch((error: unknown) => logger.warn({ cause: messageOf(error) }, "A message between replicas was lost"))
      .finally(() => this.last.get(place) === done && this.last.delete(place));
    this.last.set(place, done);
  }

  settled(): Promise<unknown> {
    return Promise.all(this.last.values());
  }
}

// That a link is gone must not pass the last answers that came over it.
const orderOf = (note: Note) =>
  "id" in note ? note.id : note.kind === "present" ? note.presence.id : note.kind === "who" ? "" : undefined;

/**
 * Carries sealed messages between replicas through PostgreSQL, the one thing that they share: a short one in a
 * notification, and a long one in rows. So replicas need not reach each other, and an agent may land on any of them.
 */
export class Relay {
  private readonly outgoing = new InOrder();
  private readonly incoming = new InOrder();
  private readonly from: string;

  constructor(
    private readonly core: Pick<Core, "database" | "keyring" | "tenants">,
    replicaId: string,
    hear: (note: Note, message: Buffer) => void,
  ) {
    this.from = `${mark} ${replicaId}`;
    core.tenants.onBroadcast((text) => {
      const [kind, from, to, sealed = ""] = text.split(" ");
      if (kind !== mark || from === replicaId || (to !== everyone && to !== replicaId)) return;
      const envelope = JSON.parse(core.keyring.open(sealed, binding)) as Envelope;
      this.incoming.add(orderOf(envelope.note), async () => hear(envelope.note, await this.collect(envelope)));
    });
  }

  tellAll(note: Note): void {
    this.tell(everyone, note);
  }

  tell(replicaId: string, note: Note, parts: Uint8Array[] = []): void {
    const { database, keyring, tenants } = this.core;
    if (database.kind !== "postgresql") return;
    this.outgoing.add(orderOf(note), async () => {
      const isLong = "id" in note && lengthOf(parts) > inlineBytes;
      const envelope: Envelope = isLong
        ? { note, stored: await this.store(note.presence.organizationId, parts) }
        : { note, inline: Buffer.concat(parts).toString("base64") };
      await tenants.broadcast(`${this.from} ${replicaId} ${keyring.seal(JSON.stringify(envelope), binding)}`);
    });
  }

  flush(): Promise<unknown> {
    return this.outgoing.settled();
  }

  private async store(organizationId: string, parts: Uint8Array[]) {
    const { database, keyring } = this.core;
    const messageId = newId();
    let count = 0;
    for (const { buffer, byteOffset, length } of parts)
      for (let at = 0; at < length; at += pieceBytes) {
        const text = Buffer.from(buffer, byteOffset + at, Math.min(pieceBytes, length - at)).toString("base64");
        const id = `${messageId} ${count++}`;
        await database.client.relayedPiece.create({ data: { id, organizationId, sealed: keyring.seal(text, id) } });
      }
    // What was meant for a replica that has died.
    await database.client.relayedPiece.deleteMany({
      where: { createdAt: { lt: new Date(Date.now() - abandonedAfterMs) } },
    });
    return { messageId, count };
  }

  private async collect({ inline = "", stored }: Envelope): Promise<Buffer> {
    if (!stored) return Buffer.from(inline, "base64");
    const { database, keyring } = this.core;
    const pieces: Buffer[] = [];
    while (pieces.length < stored.count) {
      const id = `${stored.messageId} ${pieces.length}`;
      const { sealed } = await database.client.relayedPiece.delete({ where: { id } });
      pieces.push(Buffer.from(keyring.open(sealed, id), "base64"));
    }
    return joinInTurns(pieces, lengthOf(pieces));
  }
}
