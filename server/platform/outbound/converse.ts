import type { Duplex } from "node:stream";
import { WebSocket, type Dispatcher } from "undici";
import { limits } from "../limits";
import { describeFailure, replyTooLarge, watchDeadline, type OutboundReply, type OutboundRequest } from "./exchange";

export interface Conversation extends Pick<OutboundRequest, "url" | "secretHeaders" | "deadline"> {
  /** Sent as soon as the socket is open. */
  messages: string[];
  /** Takes each message, and answers true once it has what it needs. */
  read: (message: string) => boolean;
}

/** One question and its answers over a WebSocket, under the deadline and size limit of any other request. */
export function converse(
  dispatcher: Dispatcher,
  { url, deadline, messages, read }: Conversation,
  headers: Record<string, string>,
): Promise<OutboundReply> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let head: Omit<OutboundReply, "body"> = { status: 0, headers: {} };
    let receivedBytes = 0;
    let wire: Duplex | undefined;
    let isSent = false;
    let isOver = false;

    const end = (error?: unknown) => {
      if (isOver) return;
      isOver = true;
      if (error) reject(describeFailure(error, url, isSent));
      else resolve({ ...head, body: Buffer.concat(chunks) });
      unwatch();
      socket.close();
      // Closing would wait for the peer to agree, for as long as it likes.
      wire?.destroy();
    };
    const count = (bytes: number) => {
      if ((receivedBytes += bytes) > limits.upstreamReplyBytes) end(replyTooLarge(url));
    };
    const unwatch = watchDeadline(deadline, url.origin, () => isSent, end);

    // A WebSocket tells nothing of why its handshake failed, so that is read from beneath it.
    const watched = dispatcher.compose(
      (dispatch) => (options, handler) =>
        dispatch(options, {
          onRequestStart: (controller, context) => handler.onRequestStart?.(controller, context),
          onRequestUpgrade(controller, status, replyHeaders, upgraded) {
            [head, wire] = [{ status, headers: replyHeaders }, upgraded];
            handler.onRequestUpgrade?.(controller, status, replyHeaders, upgraded);
          },
          onResponseStart: (_controller, status, replyHeaders) => void (head = { status, headers: replyHeaders }),
          onResponseData(_controller, chunk) {
            chunks.push(chunk);
            count(chunk.length);
          },
          onResponseEnd: () => end(),
          onResponseError: (_controller, error) => end(error),
        }),
    );
    const socket = new WebSocket(url.href, { dispatcher: watched, headers });
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      isSent = true;
      for (const message of messages) socket.send(message);
    };
    socket.onmessage = ({ data }: { data: string | ArrayBuffer }) => {
      count(Buffer.byteLength(data));
      try {
        if (!isOver && typeof data === "string" && read(data)) end();
      } catch (error) {
        end(error);
      }
    };
    socket.onclose = ({ code }) => end(new Error(`its WebSocket closed with the code ${code}`));
  });
}
