import { digest, newToken } from "@/server/platform/crypto/tokens";
import type { AppCode } from "@/server/platform/database/generated/sqlite/client";
import type { Core } from "../core";
import { appLimits } from "./app-limits";
import type { ConsentRequest } from "./consent-request";
import { codeSpent, endGrant, type Approval } from "./grant-store";
import { isWithinGrace } from "./refresh";
import { refusal } from "./refusal";

export async function issueCode(core: Core, request: ConsentRequest, approval: Approval): Promise<string> {
  const code = newToken("tgo");
  const { clientId, clientName, redirectUri, codeChallenge } = request;
  await core.database.client.appCode.create({
    data: {
      ...{ hash: digest(code), clientId, clientName, redirectUri, codeChallenge },
      askedScopes: JSON.stringify(request.scopes),
      status: "approved",
      approval: JSON.stringify(approval),
      expiresAt: new Date(Date.now() + appLimits.codeSeconds * 1000),
    },
  });
  return code;
}

export async function findUnspentCode(core: Core, text: string, verifier: string, address: string): Promise<AppCode> {
  const { client } = core.database;
  const code = await client.appCode.findFirst({ where: { hash: digest(text), codeChallenge: { not: null } } });
  if (!code) throw refusal("invalid_grant", "This code is wrong or has expired. Start again.");
  if (!code.keyId) return code;
  // Only with its verifier, or whoever saw the code in a browser's history could end the grant.
  const key =
    digest(verifier) === code.codeChallenge && (await client.apiKey.findUnique({ where: { id: code.keyId } }));
  if (key && !isWithinGrace(key.createdAt.getTime())) await endGrant(core, key, "token_reuse", address);
  throw codeSpent();
}
