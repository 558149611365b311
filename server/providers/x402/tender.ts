import { edgesOf } from "@/server/platform/bytes";
import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import type { Deadline, OutboundReply, OutboundRequest } from "@/server/platform/outbound/exchange";
import type { OutboundClient } from "@/server/platform/outbound/outbound-client";
import { UnreadResponse, type RpcResponse } from "../mcp/rpc-response";
import { readPayload } from "../payload";
import { decodeHeader } from "./demand";

/** A signed payment on its way with one call, in one of its two forms. Providers note here what became of it. */
export interface Tender {
  headers?: Record<string, string>;
  payload?: JsonObject;
  /** The seller's word on the settlement, unchecked. */
  receipt?: Json;
  /** True only while every request that carried it is known to have failed before it was sent. */
  neverLeft?: boolean;
}

/** A payment rides on the deadline, the one thing that every layer of a call passes on. */
export type PayingDeadline = Deadline & { tender?: Tender };

/** Sends a call's own request, with its payment if it has one. */
export function sendForCall(http: OutboundClient, request: OutboundRequest): Promise<OutboundReply> {
  const { tender }: PayingDeadline = request.deadline;
  return tender ? sendWithTender(http, request, tender) : http.send(request);
}

async function sendWithTender(http: OutboundClient, request: OutboundRequest, tender: Tender): Promise<OutboundReply> {
  try {
    const reply = await http.send({
      ...request,
      secretHeaders: { ...request.secretHeaders, ...tender.headers },
      checkRedirect(url) {
        tender.neverLeft = false;
        // In a body it would not be taken off at another origin, as a header is.
        if (tender.payload && url.origin !== request.url.origin) throw leadsAway(request.url, url);
        request.checkRedirect?.(url);
      },
    });
    tender.neverLeft = false;
    const receipt = reply.headers["payment-response"] ?? reply.headers["x-payment-response"];
    if (receipt !== undefined && !reply.foreignOrigin) tender.receipt = decodeHeader(receipt);
    return reply;
  } catch (error) {
    tender.neverLeft = tender.neverLeft !== false && error instanceof ToolgateError && error.details.sent === false;
    throw error;
  }
}

const leadsAway = (from: URL, to: URL) =>
  new ToolgateError("UPSTREAM_ERROR", `${from.origin} redirected a paid call to ${to.origin}. It was not followed.`, {
    sent: true,
  });

export const paymentKey = "x402/payment";
const receiptKey = "x402/payment-response";
const receiptInText = /"x402\\?\/payment-response"\s*:\s*(\{(?:[^{}]|\{[^{}]*\})*\})/;
const searchedBytes = 4096;

/** Of a response too large to read here, only the two ends are searched, which is where `_meta` stands. */
export function receiptInResponse(response: RpcResponse): Json | undefined {
  if (response instanceof UnreadResponse) {
    const text = receiptInText.exec(edgesOf(response.chunks, searchedBytes).join(" "))?.[1];
    return text && readPayload(text);
  }
  const { result } = response;
  if (!isJsonObject(result)) return undefined;
  // A failed settlement is told beside the repeated demand.
  return [result._meta, result.structuredContent].filter(isJsonObject).find((part) => part[receiptKey])?.[receiptKey];
}
