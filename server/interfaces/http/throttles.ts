import type { IncomingMessage } from "node:http";
import { LRUCache } from "lru-cache";
import { networkOf } from "@/server/platform/client-addresses";
import { digest } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import { TokenBuckets } from "@/server/platform/token-buckets";
import { addressOf } from "./sender";

// What one address may ask of one replica with no key or session. `docs/security.md` lists the routes.

const usual = { burst: 300, perSecond: 10 };

const budgets = {
  "requests for pages": new TokenBuckets(usual),
  // A first visit loads dozens.
  "requests for the dashboard's files": new TokenBuckets({ burst: 3000, perSecond: 100 }),
  "requests for public documents": new TokenBuckets(usual),
  "signed-out requests": new TokenBuckets(usual),
  "sign-in steps": new TokenBuckets(usual),
  "wrong keys": new TokenBuckets(usual),
  "wrong codes or signatures": new TokenBuckets(usual),
};

export type Budget = keyof typeof budgets;

const warnings = new TokenBuckets({ burst: 5, perSecond: 1 / 60 });

function spend(budget: Budget, request: IncomingMessage): ToolgateError | undefined {
  const address = addressOf(request);
  const seconds = Math.ceil(budgets[budget].take(networkOf(address)) / 1000);
  if (seconds === 0) return undefined;
  if (warnings.take(budget) === 0) {
    const isProxy = "x-forwarded-for" in request.headers && address === request.socket.remoteAddress;
    const advice = isProxy ? ". If that is a reverse proxy, name it in TOOLGATE_TRUSTED_PROXIES" : "";
    logger.warn({ address }, `Too many ${budget} from one address${advice}`);
  }
  const message = `Too many ${budget} from your address. Try again in a moment.`;
  return new ToolgateError("RATE_LIMITED", message, { retry_after_seconds: seconds });
}

export function throttle(budget: Budget, request: IncomingMessage): void {
  const refusal = spend(budget, request);
  if (refusal) throw refusal;
}

/**
 * Counts a secret that was found wrong, and answers what to tell its sender. A right one is never counted or held
 * back, so a stranger at the same address can't lock it out.
 */
export function afterWrongSecret<Failure>(request: IncomingMessage, failure: Failure): Failure | ToolgateError {
  return spend("wrong codes or signatures", request) ?? failure;
}

const refusedKeys = new LRUCache<string, true>({ max: 1000 });

/** Likewise, but each key counts once: a client with a mistyped one is not guessing, and needs the 401 that says so. */
export function afterWrongKey(request: IncomingMessage, key: string, failure: ToolgateError): ToolgateError {
  const hash = digest(key);
  if (refusedKeys.get(hash)) return failure;
  const refusal = spend("wrong keys", request);
  if (!refusal) refusedKeys.set(hash, true);
  return refusal ?? failure;
}
