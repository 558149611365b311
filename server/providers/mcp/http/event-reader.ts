import { createParser } from "eventsource-parser";
import { edgesOf, lengthOf, skipBytes } from "@/server/platform/bytes";
import { ToolgateError } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import { replyTooLarge } from "@/server/platform/outbound/exchange";
import { maxInlineBytes } from "../../payload";
import { leaveUnread, type UnreadResponse } from "../rpc-response";

/** Where a broken stream can be taken up again. */
export interface StreamPosition {
  lastEventId?: string;
  retryMs?: number;
}

export interface StreamEvent {
  event?: string;
  data: string | UnreadResponse;
}

const lineEnds = [0x0a, 0x0d];
const dataField = Buffer.from("data:");
/** What the parser gets in place of a long line's data. No server can know it. */
const placeholder = crypto.randomUUID();

/** Answers the function that takes one stream's chunks. It throws at an event that is over the limit for a reply. */
export function eventReader(url: URL, onEvent: (event: StreamEvent) => void, position: StreamPosition = {}) {
  const decoder = new TextDecoder();
  let eventBytes = 0;
  let openLine: Buffer[] = [];
  let longLines: Buffer[][] = [];
  const parser = createParser({
    onEvent({ id, event, data }) {
      const held = longLines;
      [eventBytes, longLines] = [0, []];
      position.lastEventId = id ?? position.lastEventId;
      onEvent({ event, data: held.length > 0 || data.length > maxInlineBytes ? largeData(data, held) : data });
    },
    onRetry: (ms) => (position.retryMs = ms),
  });
  const feed = (bytes: Buffer) => parser.feed(decoder.decode(bytes, { stream: true }));

  /** A long line of data goes round the parser, which would decode and join it. */
  function endLine(): void {
    const parts = openLine;
    openLine = [];
    const isLongData = lengthOf(parts) > maxInlineBytes && edgesOf(parts, dataField.length)[0].equals(dataField);
    if (!isLongData) return parts.forEach(feed);
    longLines.push(skipBytes(parts, dataField.length));
    parser.feed(`data:${placeholder}`);
  }

  return (chunk: Buffer): void => {
    if ((eventBytes += chunk.length) > limits.upstreamReplyBytes) throw replyTooLarge(url);
    const lastEnd = Math.max(...lineEnds.map((end) => chunk.lastIndexOf(end)));
    if (lastEnd >= 0) {
      const firstEnd =
        openLine.length > 0 ? Math.min(...lineEnds.map((end) => chunk.indexOf(end)).filter((at) => at >= 0)) : 0;
      if (firstEnd > 0) openLine.push(chunk.subarray(0, firstEnd));
      endLine();
      feed(chunk.subarray(firstEnd, lastEnd + 1));
    }
    if (lastEnd + 1 < chunk.length) openLine.push(chunk.subarray(lastEnd + 1));
  };
}

function largeData(data: string, longLines: Buffer[][]): StreamEvent["data"] {
  const texts = data.split(placeholder);
  return leaveUnread(texts.flatMap((text, index) => [Buffer.from(text), ...(longLines[index] ?? [])]));
}

export function streamEnded({ origin }: URL): ToolgateError {
  const message = `Got no complete answer from ${origin}: it ended its stream.`;
  return new ToolgateError("UPSTREAM_ERROR", message, { sent: true }, { retryable: true });
}
