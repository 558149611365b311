import { Webhook as Signer } from "standardwebhooks";
import type { Webhook } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";
import { shorten, storableText } from "@/server/platform/text";
import type { Core } from "../core";
import { webhookLimits } from "./limits";

/** Whoever knows a chat webhook's address can post there, so it is a secret too. */
export interface WebhookTarget {
  url: string;
  secret?: string;
}

export const targetBinding = (id: string) => `webhook ${id}`;

async function post(webhook: Webhook, { url, secret }: WebhookTarget, id: string, body: string, signal?: AbortSignal) {
  const now = new Date();
  const signature = secret && {
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": new Signer(secret).sign(id, now, body),
  };
  const http = new OutboundClient(webhook);
  try {
    const { status } = await http.send({
      ...{ url: new URL(url), method: "POST", body, followRedirects: false },
      headers: { "content-type": "application/json", ...signature },
      deadline: deadlineIn(webhookLimits.timeoutSeconds, signal),
    });
    return status >= 200 && status < 300 ? null : `${webhook.origin} answered HTTP ${status}.`;
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    // The client's own words are advice for a tool's caller.
    if (error.code === "UPSTREAM_TIMEOUT") return `No answer came in ${webhookLimits.timeoutSeconds} seconds.`;
    return shorten(storableText(error.message), 500);
  } finally {
    void http.close();
  }
}

/** One attempt, whose outcome the webhook then shows. Answers why it failed, or null. */
export async function sendMessage(
  { keyring, tenants }: Core,
  webhook: Webhook,
  { id, body }: { id: string; body: string },
  signal?: AbortSignal,
): Promise<string | null> {
  const target = JSON.parse(keyring.open(webhook.sealedTarget, targetBinding(webhook.id))) as WebhookTarget;
  const lastFailure = await post(webhook, target, id, body, signal);
  const data = { lastAttemptAt: new Date(), lastFailure };
  await tenants.rows(webhook.organizationId).webhook.updateMany({ where: { id: webhook.id }, data });
  return lastFailure;
}
