import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, type Json } from "@/server/platform/json";
import { throwIfCancelled, type Deadline } from "@/server/platform/outbound/exchange";
import { shorten } from "@/server/platform/text";
import type { OnProgress, ToolOutput } from "@/server/providers/provider";
import { demandOf, type RawDemand } from "@/server/providers/x402/demand";
import { readDemand } from "@/server/providers/x402/offers";
import type { PayingDeadline, Tender } from "@/server/providers/x402/tender";
import type { CallTrace } from "../analytics/call-trace";
import type { JudgedCall } from "../execution/judge";
import type { OperationContext } from "../operations/operation";
import { reservePayment } from "../wallet/bill";
import { decidePayment } from "./decide-payment";
import { loadSigner, openKey } from "./organization-wallet";
import { paymentSettingsOf } from "./payment-settings";
import type { Receipt } from "./receipt";
import { toUsdc } from "./usdc";

interface Unpaid {
  judged: JudgedCall;
  trace: CallTrace;
  deadline: Deadline;
  onProgress?: OnProgress;
}

/** Answers a call's demand for payment: signs once, and sends the call again. Nothing that follows is paid for. */
export async function payAndCall(context: OperationContext, call: Unpaid, raw: RawDemand): Promise<ToolOutput> {
  const { judged, trace, deadline } = call;
  const { tool, connection, args } = judged;
  const { core } = context;
  const demand = await readDemand(raw);
  const asked = { service: tool.service, offers: demand.offers, foreignOrigin: raw.foreignOrigin };
  const { wallet, offer } = decidePayment(await paymentSettingsOf(context), asked, core.publicUrl);
  const { signOffer } = await loadSigner();

  const hold = await reservePayment(context, judged, trace, Number(offer.amount));
  let receipt: Receipt | undefined;
  let tender: Tender = { neverLeft: true };
  try {
    const signed = await signOffer(openKey(core.keyring, wallet), wallet, demand, offer);
    const { from, to, nonce, validBefore } = signed.authorization;
    receipt = {
      status: "unconfirmed",
      amount_usdc: toUsdc(offer.amount),
      network: wallet.network,
      asset: wallet.asset,
      payer: from,
      pay_to: to,
      nonce,
      valid_before: new Date(Number(validBefore) * 1000).toISOString(),
    };
    trace.signatures = signed.signatures;
    // Stored first, so that no crash can leave a payment that the log doesn't know.
    trace.note({ payment: receipt });
    await trace.storeIntent();
    requireTimeLeft(deadline);
    ({ tender } = signed);
    const paying: PayingDeadline = { ...deadline, tender };
    return await connection.call(tool, args, paying, call.onProgress);
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    // Where no request over HTTP has noted it, the failure tells.
    tender.neverLeft ??= error.details.sent === false;
    throw tender.neverLeft ? error : afterPaying(error, tender, offer.amount);
  } finally {
    if (tender.neverLeft) hold.release();
    if (receipt) trace.note({ payment: { ...receipt, ...outcomeOf(tender) } });
  }
}

function requireTimeLeft({ at, seconds, signal }: Deadline): void {
  throwIfCancelled(signal);
  if (performance.now() < at) return;
  throw new ToolgateError("UPSTREAM_TIMEOUT", `The call's ${seconds} s were up before it was paid for.`, {
    sent: false,
  });
}

function outcomeOf({ neverLeft, receipt }: Tender): Pick<Receipt, "status" | "transaction"> {
  if (neverLeft) return { status: "not_sent" };
  const { success, transaction } = isJsonObject(receipt) ? receipt : { success: false, transaction: null };
  // The record's notes are shown without the payload's permission, so they take no free text of the seller's.
  const isHash = typeof transaction === "string" && /^0x[\da-f]{1,128}$/i.test(transaction);
  return { status: success === true ? "settled" : "unconfirmed", transaction: isHash ? transaction : undefined };
}

function textAt(value: Json | undefined, key: string): string | undefined {
  const text = isJsonObject(value) ? value[key] : undefined;
  return typeof text === "string" && text ? text : undefined;
}

/** Adds what became of the money. */
function afterPaying(error: ToolgateError, tender: Tender, micros: bigint): ToolgateError {
  const price = `$${toUsdc(micros)}`;
  const spent =
    outcomeOf(tender).status === "settled"
      ? `${price} was paid for this call. Another call pays again.`
      : `The service holds a signed payment of ${price}, which counts as spent. Another call signs another.`;
  const again = demandOf(error);
  if (!again && error.details.upstream_status !== 402) {
    const details = { ...error.details, sent: error.details.sent || undefined };
    return new ToolgateError(error.code, `${error.message} ${spent}`, details, { fault: error.fault });
  }
  const said = textAt(tender.receipt, "errorReason") ?? textAt(again?.terms, "error");
  const isShort = /insufficient_(funds|balance)/.test(said ?? "");
  const advice = isShort ? " The organization's wallet needs more USDC: fund_agent_wallet gives its address." : "";
  // Cut between words: masking comes later, and would not know half a credential.
  const quoted = said ? ` (${shorten(said, 200).replace(/\S*…$/, "…")})` : "";
  const message = `The service did not accept the payment${quoted}.${advice} ${spent}`;
  const details = {
    reason: isShort ? "insufficient_funds" : "payment_rejected",
    upstream_status: error.details.upstream_status,
  };
  return new ToolgateError(isShort ? "INSUFFICIENT_BALANCE" : "UPSTREAM_ERROR", message, details);
}
