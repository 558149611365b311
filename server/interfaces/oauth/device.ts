import { z } from "zod";
import { appLimits } from "@/server/core/apps/app-limits";
import { parseScopes } from "@/server/core/apps/app-scopes";
import { clientNameField, deviceGrantType } from "@/server/core/apps/client-metadata";
import { findClient, requireSecret } from "@/server/core/apps/clients";
import { pollDevice, startDevice } from "@/server/core/apps/device-flow";
import { refusal } from "@/server/core/apps/refusal";
import { parseInput } from "@/server/platform/parse-input";
import type { deviceCodeAnswer, deviceTokenAnswer } from "./device-shapes";
import { readParameters, required, type OAuthExchange, type Parameters } from "./messages";

const unregistered = z.object({ client_id: clientNameField.optional(), client_name: clientNameField.optional() });

/** A device needs no registration: a name is as good, since the person has only its word for either. */
async function identifyDevice({ core, address }: OAuthExchange, parameters: Parameters) {
  const known = parameters.client_id && (await findClient(core, parameters.client_id, address));
  if (known) {
    requireSecret(known, parameters.client_secret);
    return known;
  }
  const { client_id, client_name } = parseInput(unregistered, parameters);
  const name = client_name || client_id;
  if (!name) throw refusal("invalid_request", "Send `client_name` or `client_id`, so that the person knows who asks.");
  return { id: client_id ?? "", name };
}

export async function answerDeviceStart(exchange: OAuthExchange): Promise<z.output<typeof deviceCodeAnswer>> {
  const parameters = await readParameters(exchange);
  const client = await identifyDevice(exchange, parameters);
  const { core, issuer, address } = exchange;
  const { deviceCode, userCode } = await startDevice(core, client, parseScopes(parameters.scope), address);
  const page = `${issuer}/device`;
  return {
    device_code: deviceCode,
    user_code: userCode,
    verification_uri: page,
    verification_url: page,
    verification_uri_complete: `${page}?user_code=${userCode}`,
    expires_in: appLimits.deviceCodeSeconds,
    interval: appLimits.pollSeconds,
  };
}

export async function answerDevicePoll(
  { core }: OAuthExchange,
  parameters: Parameters,
): Promise<z.output<typeof deviceTokenAnswer>> {
  if ((parameters.grant_type ?? deviceGrantType) !== deviceGrantType)
    throw refusal("unsupported_grant_type", `\`grant_type\` must be ${deviceGrantType}, or left out.`);
  const { client_id, client_secret } = parameters;
  const deviceCode = required(parameters, "device_code");
  const { token, scopes, expiresAt } = await pollDevice(core, deviceCode, client_id, client_secret);
  return {
    access_token: token,
    api_key: token,
    token_type: "Bearer",
    scope: scopes.join(" "),
    expires_in: expiresAt && Math.floor((expiresAt.getTime() - Date.now()) / 1000),
  };
}
