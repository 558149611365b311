import type { Keyring } from "@/server/platform/crypto/keyring";
import type { Scope } from "../identity/caller";
import { appLimits } from "./app-limits";
import type { ReturnAddress } from "./redirect-uris";

// A request travels to the consent page sealed, so that a stranger's costs no row, and its words are ours.

/** An authorization request that has passed every check. */
export interface ConsentRequest extends ReturnAddress {
  clientId: string;
  clientName: string;
  scopes: Scope[];
  codeChallenge: string;
}

export interface FailedRequest {
  problem: string;
  /** Tells the client. Only if its address is known to be the client's own. */
  returnUrl?: string;
}

const binding = "consent request";

export function sealRequest(keyring: Keyring, request: ConsentRequest | FailedRequest): string {
  return keyring.seal(JSON.stringify([request, Date.now() + appLimits.consentMinutes * 60_000]), binding);
}

export function openRequest(keyring: Keyring, sealed: string): ConsentRequest | FailedRequest {
  try {
    const [request, expiresAtMs] = JSON.parse(keyring.open(sealed, binding)) as [ConsentRequest, number];
    return expiresAtMs > Date.now() ? request : { problem: "This request has expired. Start again from the app." };
  } catch {
    return { problem: "This link is incomplete, or is not from this server. Start again from the app." };
  }
}
