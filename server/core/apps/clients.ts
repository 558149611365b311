import type { OAuthClientInformationFull } from "@modelcontextprotocol/server";
import { digest, isSameSecret, newToken } from "@/server/platform/crypto/tokens";
import { newId } from "@/server/platform/ids";
import type { Core } from "../core";
import { appLimits } from "./app-limits";
import { grantTypes, isDocumentId, readClientMetadata, secretMethods, type AppClient } from "./client-metadata";
import { refusal } from "./refusal";

/** Dynamic registration (RFC 7591). The answer says what was registered, which may be less than was asked. */
export async function registerClient(core: Core, body: unknown, address: string): Promise<OAuthClientInformationFull> {
  const { name, redirectUris, grant_types, token_endpoint_auth_method: method } = readClientMetadata(body);
  await core.grants.throttles.admitStart("registrations", address);
  const { appClient } = core.database.client;
  const secret = method && secretMethods.includes(method) ? newToken("tgc") : undefined;
  const { id, createdAt } = await appClient.create({
    data: { id: newId(), name, redirectUris: JSON.stringify(redirectUris), secretHash: secret && digest(secret) },
  });
  // The oldest make room, so that a flood of registrations can't shut newcomers out.
  const surplus = await appClient.findFirst({
    where: { isUsed: false },
    orderBy: { createdAt: "desc" },
    skip: appLimits.unusedClients,
    select: { createdAt: true },
  });
  if (surplus) await appClient.deleteMany({ where: { isUsed: false, createdAt: { lte: surplus.createdAt } } });

  const usual = ["authorization_code", "refresh_token"];
  return {
    client_id: id,
    client_id_issued_at: Math.floor(createdAt.getTime() / 1000),
    ...(secret && { client_secret: secret, client_secret_expires_at: 0 }),
    client_name: name,
    redirect_uris: redirectUris,
    grant_types: grantTypes.filter((type) => usual.includes(type) || grant_types?.includes(type)),
    response_types: ["code"],
    token_endpoint_auth_method: secret && method ? method : "none",
  };
}

export async function findRegistered(core: Core, id: string): Promise<AppClient | undefined> {
  const row = await core.database.client.appClient.findUnique({ where: { id } });
  return row ? { ...row, redirectUris: JSON.parse(row.redirectUris) as string[] } : undefined;
}

/** For the start of a flow, which may fetch the client's document. */
export async function findClient(core: Core, id: string, address: string): Promise<AppClient | undefined> {
  if (!isDocumentId(id)) return findRegistered(core, id);
  const { documents, throttles } = core.grants;
  if (!documents.has(id)) await throttles.admitStart("clients' documents to fetch", address);
  return documents.clientAt(id);
}

export const unknownClient = () =>
  refusal("invalid_client", "This app is not registered here. Remove the server from the app, and add it again.");

export function requireSecret({ secretHash }: AppClient, secret = ""): void {
  if (secretHash && !isSameSecret(digest(secret), secretHash))
    throw refusal("invalid_client", "The client's secret is missing or wrong.");
}

/** For the steps that follow consent. They fetch nothing, so a client outlasts an outage of its document's host. */
export async function authenticateClient(core: Core, id: string, secret?: string): Promise<void> {
  if (isDocumentId(id)) return;
  const client = await findRegistered(core, id);
  if (!client) throw unknownClient();
  requireSecret(client, secret);
}
