import { ToolgateError } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import { deadlineIn, type Deadline } from "@/server/platform/outbound/exchange";
import type { UpstreamTarget } from "../../provider";
import type { Transport } from "../mcp-client";
import { Session } from "../session";
import { within } from "../waiting";
import { SseConnection } from "./sse-connection";
import { StreamableConnection } from "./streamable-connection";

const mayMeanSse: unknown[] = [400, 404, 405];

/** Finds out how a remote server is spoken to, trying the newest way first. */
export function httpTransport(target: UpstreamTarget): Transport {
  return {
    peer: target.url.origin,
    reopensToListen: true,
    async open(signal) {
      const deadline = deadlineIn(limits.handshakeSeconds, signal);
      const current = new Session(new StreamableConnection(target));
      if (await current.discover(deadline).catch(falseIfDropped)) return current;
      const earlier = new Session(new StreamableConnection(target));
      try {
        await earlier.initialize(deadline);
        return earlier;
      } catch (error) {
        void earlier.connection.close();
        if (!(error instanceof ToolgateError) || !mayMeanSse.includes(error.details.upstream_status)) throw error;
        return openSse(target, deadline, error);
      }
    },
  };
}

/** A 2025 server may hang up on a method that it doesn't know. */
function falseIfDropped(error: unknown): false {
  if (error instanceof ToolgateError && error.code === "UPSTREAM_ERROR" && error.details.sent) return false;
  throw error;
}

/** Throws `refusal` if there is no such stream either. */
async function openSse(target: UpstreamTarget, deadline: Deadline, refusal: ToolgateError): Promise<Session> {
  const connection = new SseConnection(target);
  const session = new Session(connection);
  try {
    if (!(await within(deadline, target.url.origin, false, connection.endpoint))) throw refusal;
    await session.initialize(deadline);
    return session;
  } catch (error) {
    await connection.close();
    throw error;
  }
}
