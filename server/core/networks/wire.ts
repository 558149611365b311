import type { WebSocket } from "ws";
import { joinInTurns, lengthOf } from "@/server/platform/bytes";
import { messageOf } from "@/server/platform/errors";
import { networkLimits } from "./limits";

const pieceBytes = 64 * 1024;
export const maxFrameBytes = pieceBytes + 1;
/** Long messages that travel at once, each on a track. Track 0 is for a message of one piece. */
const tracks = [1, 2, 3];
const isLastFlag = 0x80;
// Each is answered, whether or not its sender reads.
const pingsPerHeartbeat = 100;

interface Outgoing {
  id: string;
  pieces: Uint8Array[];
  track?: number;
}

function piecesOf(parts: Uint8Array[]): Uint8Array[] {
  if (lengthOf(parts) <= pieceBytes) return [Buffer.concat(parts)];
  const pieces = [];
  for (const part of parts)
    for (let at = 0; at < part.length; at += pieceBytes) pieces.push(part.subarray(at, at + pieceBytes));
  return pieces;
}

/**
 * Messages over one WebSocket, for both of its ends. A long one goes in pieces that take turns with the others, so it
 * holds up no call. Those with one id keep their order. A link that falls silent is ended.
 */
export class Wire {
  /** Resolves with the close code, once the link is gone. */
  readonly closed: Promise<number>;
  /** Why it was ended from this side. */
  fault: string | undefined;
  private queue: Outgoing[] = [];
  private readonly arriving = new Map<number, { pieces: Buffer[]; bytes: number }>();
  private joining: Promise<void> | undefined;
  private isWriting = false;
  private silentBeats = 0;
  private pingCount = 0;

  /** `held` counts the bytes of unfinished messages, for all links that share it. */
  constructor(
    private readonly socket: WebSocket,
    private readonly onMessage: (message: Buffer) => void,
    private readonly held = { bytes: 0 },
  ) {
    // By beats and not by the clock: a process that was suspended must first get to read what has come.
    const heartbeat = setInterval(() => {
      const unsent = this.queue.reduce((sum, { pieces }) => sum + lengthOf(pieces), socket.bufferedAmount);
      this.pingCount = 0;
      if (++this.silentBeats > networkLimits.missedHeartbeats) this.fail("it fell silent");
      else if (unsent > networkLimits.backlogBytes) this.fail("it doesn't read what it is sent");
      else socket.ping();
    }, networkLimits.heartbeatMs);
    socket.on("ping", () => ++this.pingCount > pingsPerHeartbeat && this.fail("it sent too many heartbeats"));
    socket.on("pong", () => (this.silentBeats = 0));
    socket.on("message", (frame: Buffer) => this.receive(frame));
    socket.on("error", (error) => this.fail(error.message));
    // The last message may still be being joined.
    this.closed = new Promise((resolve) =>
      socket.once("close", (code) => void Promise.resolve(this.joining).then(() => resolve(code))),
    );
    void this.closed.then(() => {
      clearInterval(heartbeat);
      this.queue = [];
      for (const { bytes } of this.arriving.values()) held.bytes -= bytes;
      this.arriving.clear();
    });
  }

  get isIdle(): boolean {
    return this.queue.length === 0 && this.arriving.size === 0;
  }

  send(id: string, parts: Uint8Array[]): void {
    if (this.socket.readyState !== this.socket.OPEN) return;
    const pieces = piecesOf(parts);
    if (pieces.length === 1 && !this.queue.some((one) => one.id === id)) return this.write(isLastFlag, pieces[0]);
    this.queue.push({ id, pieces });
    if (!this.isWriting) this.writeRound();
  }

  close(code = 1000): void {
    this.socket.close(code);
    // Closing would wait for the peer to agree, for as long as it likes.
    setTimeout(() => this.socket.terminate(), 1000).unref();
  }

  fail(fault: string): void {
    this.fault ??= fault;
    this.socket.terminate();
  }

  private write(mark: number, piece: Uint8Array = Buffer.alloc(0), onWritten?: () => void): void {
    this.socket.send(Buffer.concat([Buffer.of(mark), piece]), onWritten);
  }

  /** One piece of each message that may go. The next round waits for the socket, so little is ever ahead of a short one. */
  private writeRound(): void {
    const frames: [number, Uint8Array | undefined][] = [];
    const ahead = new Set<string>();
    for (const message of this.queue) {
      if (ahead.has(message.id)) continue;
      ahead.add(message.id);
      const isFree = (track: number) => this.queue.every((one) => one.track !== track);
      message.track ??= message.pieces.length === 1 ? 0 : tracks.find(isFree);
      if (message.track === undefined) continue;
      const piece = message.pieces.shift();
      frames.push([message.track | (message.pieces.length === 0 ? isLastFlag : 0), piece]);
    }
    this.queue = this.queue.filter(({ pieces }) => pieces.length > 0);
    this.isWriting = frames.length > 0;
    const next = () => setImmediate(() => this.writeRound());
    for (const [index, frame] of frames.entries()) this.write(...frame, index === frames.length - 1 ? next : undefined);
  }

  private receive(frame: Buffer): void {
    if (this.fault) return;
    this.silentBeats = 0;
    const [mark = 0] = frame;
    const [track, piece] = [mark & ~isLastFlag, frame.subarray(1)];
    if (mark === isLastFlag) return this.deliver(piece);
    const message = this.arriving.get(track) ?? { pieces: [], bytes: 0 };
    this.arriving.set(track, message);
    message.pieces.push(piece);
    // Tiny pieces would cost more to hold than they count for.
    const cost = Math.max(piece.length, 1024);
    message.bytes += cost;
    this.held.bytes += cost;
    if (!tracks.includes(track) || message.bytes > networkLimits.messageBytes + pieceBytes)
      return this.fail("it sent more than a message may hold");
    if (this.held.bytes > networkLimits.backlogBytes) return this.fail("too many long messages came at once");
    if (track === mark) return;
    this.arriving.delete(track);
    this.held.bytes -= message.bytes;
    this.afterJoining(async () => this.handOver(await joinInTurns(message.pieces, lengthOf(message.pieces))));
  }

  /** What comes while a long message is being joined waits that moment, or a cancellation could pass its task. */
  private deliver(message: Buffer): void {
    if (this.joining) this.afterJoining(() => this.handOver(message));
    else this.handOver(message);
  }

  private afterJoining(step: () => void | Promise<void>): void {
    const joining = Promise.resolve(this.joining)
      .then(step)
      .finally(() => {
        if (this.joining === joining) this.joining = undefined;
      });
    this.joining = joining;
  }

  private handOver(message: Buffer): void {
    try {
      this.onMessage(message);
    } catch (error) {
      this.fail(`it sent what can't be read (${messageOf(error).slice(0, 200)})`);
    }
  }
}
