import { canonicalJson } from "@/server/platform/canonical-json";
import { digest, newToken } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, parseJson, stringifyJson, type JsonObject } from "@/server/platform/json";
import type { CatalogTool } from "../catalog/catalog";
import type { ChosenConnection } from "../connections/choose-connection";
import type { Caller } from "../identity/caller";
import type { OperationContext } from "../operations/operation";
import { redactSensitiveFields } from "../redaction/redaction";

const lifetimeMs = 5 * 60 * 1000;

export function needsConfirmation({ key, organization }: Caller, tool: Pick<CatalogTool, "effect">): boolean {
  return tool.effect === "write" && (organization.forceConfirmation || (key?.requireConfirmation ?? true));
}

/** Some clients confirm with `"confirm": true` among the arguments. It is ours unless the tool declares that name. */
export function takeConfirmFlag(tool: CatalogTool, args: JsonObject): { args: JsonObject; saysYes: boolean } {
  const { properties } = tool.inputSchema;
  if (typeof args.confirm !== "boolean" || (isJsonObject(properties) && "confirm" in properties))
    return { args, saysYes: false };
  const { confirm, ...rest } = args;
  return { args: rest, saysYes: confirm };
}

export interface Consent {
  token?: string;
  /** Counts only if this very call is waiting for a confirmation. */
  saysYes: boolean;
}

/** Spends the confirmation of exactly this call, or else throws one for the caller to send back. */
export async function requireConfirmation(
  context: OperationContext,
  {
    tool,
    args,
    connection,
    consent,
  }: { tool: CatalogTool; args: JsonObject; connection: ChosenConnection; consent: Consent },
): Promise<void> {
  const { caller, rows } = context;
  const connectionId = connection.id;
  const callDigest = digest(canonicalJson([caller.member.id, caller.key?.id ?? null, tool.id, connectionId, args]));

  if (consent.token || consent.saysYes) {
    const pending = { callDigest, expiresAt: { gt: new Date() } };
    const tokenHash = consent.token
      ? digest(consent.token)
      : (await rows.confirmation.findFirst({ where: pending }))?.tokenHash;
    // Of several calls that race for one token, only one deletes it.
    if (tokenHash && (await rows.confirmation.deleteMany({ where: { ...pending, tokenHash } })).count === 1) return;
  }

  const token = newToken("tgc");
  const expiresAt = new Date(Date.now() + lifetimeMs);
  await rows.confirmation.deleteMany({ where: { expiresAt: { lte: new Date() } } });
  await rows.confirmation.create({
    data: { tokenHash: digest(token), organizationId: caller.organization.id, callDigest, expiresAt },
  });
  const why = consent.token
    ? "That confirm_token is used, expired, or for another call or other arguments."
    : `\`${tool.name}\` changes something, so it needs a confirmation.`;
  throw new ToolgateError(
    "CONFIRMATION_REQUIRED",
    `${why} Nothing ran. Show your user this call, and if they agree, repeat it unchanged with the confirm_token in details.`,
    {
      confirm_token: token,
      expires_at: expiresAt.toISOString(),
      tool_name: tool.name,
      connection_id: connectionId,
      arguments: parseJson(redactSensitiveFields(stringifyJson(args)), Infinity),
    },
  );
}
