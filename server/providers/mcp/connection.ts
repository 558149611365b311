import { ToolgateError } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import type { Deadline } from "@/server/platform/outbound/exchange";
import type { RpcResponse } from "./rpc-response";

export type RpcRequest = JsonObject & { id: number; method: string };

/** Makes the headers that only the current revision wants. */
export type Routing = () => Record<string, string>;

/** Carries the messages of one session. It knows nothing of what they mean. */
export interface Connection {
  /** Once true, it carries no new request. */
  readonly isOver: boolean;
  /** Whether each request has a line of its own, which the server sees drop. */
  readonly canHangUp: boolean;
  /** Takes the server's own requests and notifications. */
  onMessage?: (message: JsonObject) => void;
  useRevision?(revision: string): void;
  /** Answers the JSON-RPC response. */
  request(message: RpcRequest, deadline: Deadline, routing?: Routing): Promise<RpcResponse>;
  /** For a message that gets no response. */
  send(message: JsonObject, deadline: Deadline): Promise<void>;
  /** Hears a 2025 server's notifications for as long as it can. Answers whether to try again. */
  listen(deadline: Deadline): Promise<boolean>;
  close(): Promise<void>;
}

/** A server that doesn't know the session has run nothing, so even a write can be sent again. */
export class SessionForgotten extends ToolgateError {
  constructor(failure: ToolgateError) {
    super(failure.code, failure.message, failure.details, failure);
  }
}

export const linkRetired = () =>
  new ToolgateError("CONFLICT", "The service was changed just now. Try again.", { sent: false }, { retryable: true });
