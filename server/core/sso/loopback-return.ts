import { isLoopbackHost } from "@/server/platform/loopback-host";
import { unseal } from "../connections/sealed-access";
import type { Core } from "../core";

// A provider knows one redirect address, but the cookies are under whichever loopback name the browser used.
// So the state carries that name, and the callback passes the provider's answer on to it.

const binding = "sso state";

/** Random, since sealing is. */
export function newState(core: Core, host = ""): string {
  const own = new URL(core.publicUrl);
  const used = URL.parse(`${own.protocol}//${host}`);
  const isOtherName =
    used &&
    isLoopbackHost(own.hostname) &&
    isLoopbackHost(used.hostname) &&
    used.port === own.port &&
    used.host !== own.host;
  return core.keyring.seal(isOtherName ? used.origin : "", binding);
}

/** The origin that the sign-in began under, if this request is to another. */
export function findOriginToReturnTo(core: Core, state: string | null, host = ""): string | undefined {
  const origin = unseal(core.keyring, state, binding);
  return origin && new URL(origin).host !== host.toLowerCase() ? origin : undefined;
}
