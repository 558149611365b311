import type { IncomingMessage } from "node:http";
import { LRUCache } from "lru-cache";
import type { Core } from "@/server/core/core";
import { findSession } from "@/server/core/identity/sessions";
import { digest } from "@/server/platform/crypto/tokens";
import { throttle, type Budget } from "../http/throttles";
import { sessionTokenIn } from "./session-cookie";

// It grants nothing but a pass through the throttle, so it may outlast a session by a minute.
const liveSessions = new LRUCache<string, true>({ max: 2000, ttl: 60_000 });

/** Counts a browser's request unless it is signed in, so that no stranger at its address can shut a person out. */
export async function throttleVisitor(core: Core, budget: Budget, request: IncomingMessage): Promise<void> {
  const token = sessionTokenIn(core, request.headers.cookie);
  if (token && liveSessions.get(digest(token))) return;
  if (token && (await findSession(core, token))) liveSessions.set(digest(token), true);
  else throttle(budget, request);
}
