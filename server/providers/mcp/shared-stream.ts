import { ToolgateError, withDetails } from "@/server/platform/errors";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { isEndless, overloaded, watchDeadline, type Deadline } from "@/server/platform/outbound/exchange";
import { readPayload } from "../payload";
import type { Connection, RpcRequest } from "./connection";
import { UnreadResponse, type RpcResponse } from "./rpc-response";

/** A connection whose responses all come on one stream, and are told apart by their ids. */
export abstract class SharedStream implements Connection {
  readonly canHangUp = false;
  onMessage: Connection["onMessage"];
  private ending: ToolgateError | undefined;
  private readonly waiting = new Map<Json | undefined, (outcome: RpcResponse | Error) => void>();
  protected callCount = 0;

  constructor(protected readonly peer: string) {}

  abstract send(message: JsonObject, deadline: Deadline): Promise<void>;
  abstract listen(deadline: Deadline): Promise<boolean>;
  abstract close(): Promise<void>;

  get isOver(): boolean {
    return this.ending !== undefined;
  }

  request(message: RpcRequest, deadline: Deadline): Promise<RpcResponse> {
    return new Promise((resolve, reject) => {
      if (this.ending) throw withDetails(this.ending, { sent: false });
      const places = isEndless(deadline) ? 0 : 1;
      if (this.callCount + places > limits.callsInFlightPerService) throw overloaded(this.peer);
      const settle = (outcome: RpcResponse | Error) => {
        if (!this.waiting.delete(message.id)) return;
        this.callCount -= places;
        unwatch();
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      const isSent = () => this.waiting.has(message.id);
      const unwatch = watchDeadline(deadline, this.peer, isSent, (error) => settle(this.explain(error)));
      this.waiting.set(message.id, settle);
      this.callCount += places;
      this.send(message, deadline).catch(settle);
    });
  }

  /** Adds what is known of why no answer came. */
  explain(error: ToolgateError): ToolgateError {
    return error;
  }

  /** Answers whether the text was a JSON-RPC message. */
  protected receive(text: string | UnreadResponse): boolean {
    if (text instanceof UnreadResponse) {
      this.waiting.get(text.id)?.(text);
      return true;
    }
    let message: Json;
    try {
      message = readPayload(text);
    } catch (error) {
      // Valid JSON that is past one of our limits fails only the call that it answers.
      this.waiting.get((JSON.parse(text) as JsonObject).id)?.(error as Error);
      return true;
    }
    if (!isJsonObject(message) || message.jsonrpc !== "2.0") return false;
    if (message.method === undefined) this.waiting.get(message.id)?.(message);
    else this.onMessage?.(message);
    return true;
  }

  /** Fails every request that waits. Only the first reason counts. */
  protected end(reason: ToolgateError): void {
    this.ending ??= withDetails(reason, { sent: true });
    for (const settle of this.waiting.values()) settle(this.ending);
  }
}
