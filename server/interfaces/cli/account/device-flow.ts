import type { IncomingMessage } from "node:http";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "@/server/platform/json";
import { Failure, isFailure } from "../failure";
import type { Gateway } from "../gateway/gateway";

// RFC 8628, as a client.

export interface DeviceCode {
  device_code: string;
  user_code: string;
  verification_uri_complete: string;
  expires_in: number;
  interval: number;
}

const slowDownSeconds = 5;

export async function requestCode(gateway: Gateway, scopes: string[]): Promise<DeviceCode> {
  const response = await gateway.postForm("/api/v1/auth/device/code", {
    client_name: `Toolgate command on ${hostname().slice(0, 64)}`,
    scope: scopes.join(" "),
  });
  const body = await gateway.readJson(response);
  if (typeof body.device_code !== "string") throw refusal(gateway, response, body);
  return body as unknown as DeviceCode;
}

/** The key, once the person has approved. */
export async function awaitApproval(gateway: Gateway, { device_code, expires_in, interval }: DeviceCode) {
  const deadline = Date.now() + expires_in * 1000;
  while (Date.now() < deadline) {
    await sleep(interval * 1000);
    const grant_type = "urn:ietf:params:oauth:grant-type:device_code";
    try {
      const response = await gateway.postForm("/api/v1/auth/device/token", { grant_type, device_code });
      const body = await gateway.readJson(response);
      if (typeof body.access_token === "string") return body.access_token;
      if (body.error === "expired_token") break;
      if (body.error === "access_denied") throw new Failure("PERMISSION_DENIED", "The sign-in was declined.");
      if (body.error === "slow_down" || response.statusCode === 429) interval += slowDownSeconds;
      else if (body.error !== "authorization_pending") throw refusal(gateway, response, body);
    } catch (error) {
      // The code outlasts a restart, or a moment without a network.
      if (!isFailure(error, "GATEWAY_UNREACHABLE", "SHUTTING_DOWN") || Date.now() >= deadline) throw error;
    }
  }
  throw new Failure("UNAUTHENTICATED", "The code expired before it was approved. Run `toolgate login` again.");
}

function refusal(gateway: Gateway, response: IncomingMessage, body: JsonObject): Failure {
  if (typeof body.error !== "string") return gateway.failureIn(response, body);
  const message = typeof body.error_description === "string" ? body.error_description : body.error;
  return new Failure(body.error === "invalid_scope" ? "INVALID_ARGUMENTS" : "FAILED", message);
}

/** RFC 7009. */
export async function revokeKey(gateway: Gateway, token: string): Promise<void> {
  const response = await gateway.postForm("/oauth/revoke", { token });
  if (response.statusCode !== 200) throw refusal(gateway, response, await gateway.readJson(response));
  response.resume();
}
