import type { IncomingMessage } from "node:http";
import { ToolgateError } from "@/server/platform/errors";
import { limits, megabyte } from "@/server/platform/limits";
import { logger } from "@/server/platform/logger";

export const admissionLimits = {
  requests: 4096,
  /** Up to this many requests in flight, nobody looks at whose they are. */
  quietRequests: 128,
  /** Of the large bodies of all requests in flight. */
  bodyBytes: 200 * megabyte,
  /** When room is short, a body that has been arriving for longer gives way. */
  slowBodyMs: 2000,
};

/** A smaller body is bounded by the count of requests. */
export const freeBodyBytes = 64 * 1024;

export type Weighed = IncomingMessage & { bodyBytes: number };

interface Share {
  sender: string;
  requests: number;
  bytes: number;
}

interface Place {
  share: Share;
  bytes: number;
}

const overloaded = (message: string) => new ToolgateError("OVERLOADED", message, { retry_after_seconds: 1 });
const tooManyRequests = overloaded("Toolgate is handling as many requests as it can, so nothing ran. Retry shortly.");
const tooManyBytes = overloaded("Too many large requests are under way at once, so nothing ran. Retry shortly.");
const tooSlow = overloaded("Toolgate is busy and this request's body came too slowly, so nothing ran. Send it again.");

/** Whoever reads a body hears its errors. */
const isArriving = (request: IncomingMessage) => !request.complete && request.listenerCount("error") > 0;

/**
 * Bounds the requests in flight and the bytes of their bodies, so that overload is refused and not queued. A sender may
 * hold twice as much as is still free: most of the room when alone, and never the last of it.
 */
export class Admission {
  inFlight = 0;
  refusedCount = 0;
  /** Unchecked: a made-up one is refused by its route, which frees its place. */
  credentialOf: (request: IncomingMessage) => string | undefined = () => undefined;
  private heldBytes = 0;
  private readonly places = new Map<IncomingMessage, Place>();
  /** Those with a place whose body may not be whole yet, oldest first, and since when. */
  private readonly arriving = new Map<IncomingMessage, number>();
  private readonly shares = new Map<string, Share>();
  private warnedMs = -Infinity;

  constructor(readonly limits = admissionLimits) {}

  /** Answers why the request must be refused. If nothing, `leave` must follow. */
  enter(request: IncomingMessage): ToolgateError | undefined {
    // Metrics matter most under overload.
    if (this.inFlight >= this.limits.quietRequests && request.url !== "/metrics") {
      const held = this.shares.get(this.senderOf(request))?.requests ?? 0;
      const free = this.limits.requests - this.inFlight;
      const hasRoom = held < 2 * free || (free < this.limits.quietRequests && this.evictSlowBody(() => true));
      if (!hasRoom) return this.refuse(tooManyRequests);
      this.placeOf(request);
    }
    this.inFlight++;
    return undefined;
  }

  /** For each chunk of a large body. With no room for it, its reader gets an error. */
  weigh(request: Weighed): void {
    const place = this.placeOf(request);
    // What an import holds past the usual limit has a bound of its own, in `readBody`.
    this.hold(place, Math.min(request.bodyBytes, limits.requestBytes));
    const isSlowHolder = (other: IncomingMessage) => other !== request && Boolean(this.places.get(other)?.bytes);
    while (place.share.bytes > 2 * (this.limits.bodyBytes - this.heldBytes))
      if (!this.evictSlowBody(isSlowHolder)) return void this.evict(request, tooManyBytes);
  }

  leave(request: IncomingMessage): void {
    this.inFlight--;
    const place = this.places.size > 0 && this.places.get(request);
    if (!place) return;
    this.hold(place, 0);
    this.places.delete(request);
    this.arriving.delete(request);
    if (--place.share.requests === 0) this.shares.delete(place.share.sender);
  }

  private senderOf(request: IncomingMessage): string {
    return String(this.credentialOf(request) ?? request.socket.remoteAddress);
  }

  private placeOf(request: IncomingMessage): Place {
    let place = this.places.get(request);
    if (place) return place;
    const sender = this.senderOf(request);
    const share = this.shares.get(sender) ?? { sender, requests: 0, bytes: 0 };
    share.requests++;
    this.shares.set(sender, share);
    this.places.set(request, (place = { share, bytes: 0 }));
    this.arriving.set(request, performance.now());
    return place;
  }

  private hold(place: Place, bytes: number): void {
    this.heldBytes += bytes - place.bytes;
    place.share.bytes += bytes - place.bytes;
    place.bytes = bytes;
  }

  /** Otherwise clients that never finish sending could keep everyone out. Answers whether there was one. */
  private evictSlowBody(isWanted: (request: IncomingMessage) => boolean): boolean {
    const slowBefore = performance.now() - this.limits.slowBodyMs;
    for (const [request, sinceMs] of this.arriving) {
      if (sinceMs > slowBefore) break;
      if (request.complete) this.arriving.delete(request);
      else if (isWanted(request) && this.evict(request, tooSlow)) return true;
    }
    return false;
  }

  private evict(request: IncomingMessage, error: ToolgateError): boolean {
    const place = this.places.get(request);
    if (!place || !isArriving(request)) return false;
    this.hold(place, 0);
    if (this.arriving.delete(request)) request.emit("error", this.refuse(error));
    return true;
  }

  private refuse(error: ToolgateError): ToolgateError {
    this.refusedCount++;
    if (performance.now() - this.warnedMs > 10_000) {
      this.warnedMs = performance.now();
      logger.warn({ inFlight: this.inFlight, bodyBytes: this.heldBytes }, "Overloaded; some requests are refused");
    }
    return error;
  }
}
