import { x402Client } from "@x402/core/client";
import { encodePaymentSignatureHeader } from "@x402/core/http";
import type { PaymentPayload, PaymentRequired } from "@x402/core/types";
import { findDefaultAsset } from "@x402/evm";
import { registerExactEvmScheme } from "@x402/evm/exact/client";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { getAddress, isAddress } from "viem/utils";
import type { JsonObject } from "@/server/platform/json";
import type { Token } from "./chains";
import { x402Limits } from "./limits";
import { unreadableDemand, type Demand, type Offer } from "./offers";
import type { Tender } from "./tender";

// Loaded on first use. The account has no transport, so signing asks no RPC node and no facilitator.

export type PrivateKey = `0x${string}`;

/** An EIP-3009 transfer, which anyone may submit until it expires. */
interface Transfer {
  authorization: Record<"from" | "to" | "value" | "validAfter" | "validBefore" | "nonce", string>;
  signature: string;
}

export { generatePrivateKey };

/** Undefined for a number that is no key on the curve. The library's own error would quote it. */
export function addressOf(key: PrivateKey): string | undefined {
  try {
    return privateKeyToAccount(key).address;
  } catch {
    return undefined;
  }
}

/** Undefined if it is no address, or its mixed case shows a mistyped character. */
export function checkedAddress(text: string): string | undefined {
  const hasNoChecksum = !/[a-f]/.test(text.slice(2));
  return isAddress(text, { strict: !hasNoChecksum }) ? getAddress(text) : undefined;
}

function createPayload(key: PrivateKey, terms: PaymentRequired): Promise<PaymentPayload> {
  // The price has been judged by the admin's cap, which the client's own $1 would override.
  const client = new x402Client().setSpendControls(false);
  return registerExactEvmScheme(client, { signer: privateKeyToAccount(key) }).createPaymentPayload(terms);
}

/** The name and version that the asset's contract signs under, if the package knows them. */
function domainOf({ network, asset }: Token) {
  const known = findDefaultAsset(asset, network as `${string}:${string}`);
  return known && { name: known.name, version: known.version };
}

export async function signOffer(key: PrivateKey, token: Token, { form, terms }: Demand, offer: Offer) {
  const accepted = terms.accepts[offer.index];
  if (!accepted || !isAddress(offer.payTo, { strict: false })) throw unreadableDemand("its payTo is no address");
  const bounded = {
    ...accepted,
    maxTimeoutSeconds: Math.min(Math.ceil(accepted.maxTimeoutSeconds), x402Limits.validSeconds),
    asset: token.asset,
    extra: { ...domainOf(token), ...accepted.extra },
  };
  const created = await createPayload(key, { ...terms, accepts: [bounded] }).catch(() => {
    throw unreadableDemand("the x402 client can't sign them");
  });
  const isFirstVersion = terms.x402Version === 1;
  const payload = isFirstVersion ? created : { ...created, accepted };
  const header = encodePaymentSignatureHeader(payload);
  const tender: Tender =
    form === "mcp"
      ? { payload: payload as unknown as JsonObject }
      : { headers: { [isFirstVersion ? "x-payment" : "payment-signature"]: header } };
  const { authorization, signature } = payload.payload as unknown as Transfer;
  return { tender, authorization, signatures: [signature, header] };
}

/** A payment like any other, to an address of the owner's. Undefined for an asset whose domain only a seller tells. */
export async function signWithdrawal(key: PrivateKey, token: Token, payTo: string, amount: number) {
  const [extra, network] = [domainOf(token), token.network as `${string}:${string}`];
  if (!extra) return undefined;
  const accepted = {
    ...{ scheme: "exact", network, asset: token.asset, amount: String(amount), payTo },
    ...{ maxTimeoutSeconds: x402Limits.withdrawalSeconds, extra },
  };
  const { payload } = await createPayload(key, {
    x402Version: 2,
    resource: { url: "withdrawal" },
    accepts: [accepted],
  });
  return payload as unknown as Transfer;
}
