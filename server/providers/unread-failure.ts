import type { ToolgateError } from "@/server/platform/errors";
import type { Json } from "@/server/platform/json";
import type { OutboundReply } from "@/server/platform/outbound/exchange";
import { diagnose, failureOf } from "./http-failure";
import { maxInlineBytes, readPayload } from "./payload";
import type { UpstreamTarget } from "./provider";

const judgedBytes = 16 * 1024;

/** Stands in an error's `upstream_body` for one that is too large for the event loop to read. */
export class UnreadBody {
  constructor(readonly bytes: Buffer) {}

  toJSON(): Json {
    return readPayload(new TextDecoder().decode(this.bytes));
  }
}

/** As much of a failed reply's body as is searched for its cause. */
export const judgedPartOf = ({ body }: OutboundReply): Buffer =>
  body.length > maxInlineBytes ? body.subarray(0, judgedBytes) : body;

/** `failureOf`, with a large body judged by its start and left unread. */
export function failureOfAnySize(
  reply: OutboundReply,
  target: UpstreamTarget,
  diagnosis = diagnose(reply),
): ToolgateError {
  const body = judgedPartOf(reply);
  const failure = failureOf({ ...reply, body }, target, diagnosis);
  if (body !== reply.body) failure.details.upstream_body = new UnreadBody(reply.body);
  return failure;
}
