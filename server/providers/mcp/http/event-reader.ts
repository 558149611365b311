import { createParser, type EventSourceMessage } from "eventsource-parser";
import { ToolgateError } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import { replyTooLarge } from "@/server/platform/outbound/exchange";

/** Where a broken stream can be taken up again. */
export interface StreamPosition {
  lastEventId?: string;
  retryMs?: number;
}

/** Answers the function that takes one stream's chunks. It throws at an event that is over the limit for a reply. */
export function eventReader(url: URL, onEvent: (event: EventSourceMessage) => void, position: StreamPosition = {}) {
  const decoder = new TextDecoder();
  let eventBytes = 0;
  const parser = createParser({
    onEvent(event) {
      eventBytes = 0;
      position.lastEventId = event.id ?? position.lastEventId;
      onEvent(event);
    },
    onRetry: (ms) => (position.retryMs = ms),
  });
  return (chunk: Buffer): void => {
    if ((eventBytes += chunk.length) > limits.upstreamReplyBytes) throw replyTooLarge(url);
    parser.feed(decoder.decode(chunk, { stream: true }));
  };
}

export function streamEnded({ origin }: URL): ToolgateError {
  const message = `Got no complete answer from ${origin}: it ended its stream.`;
  return new ToolgateError("UPSTREAM_ERROR", message, { sent: true }, { retryable: true });
}
