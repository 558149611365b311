import { ToolgateError } from "@/server/platform/errors";
import { quoted } from "@/server/platform/text";
import { findTool } from "@/server/providers/builtin/builtin-upstream";
import type { ToolDefinition } from "@/server/providers/provider";
import { providerOf } from "../builtins/builtin-source";
import type { CatalogService } from "../catalog/catalog";
import { isConnector } from "../connectors/connector-source";
import type { Caller } from "../identity/caller";
import { nameOf } from "./connection-access";
import type { ConnectionView, SavedConnection } from "./connection-view";
import { formsForMembers, formsOf } from "./credential-forms";
import { signInStateOf } from "./oauth-app";
import { connectUrl } from "./readiness";

// Each failure of a credential names its reason, and the page that fixes it.

/** It follows a link, which a full stop would become part of. */
const pasteAdvice = (service: CatalogService) =>
  formsOf(service).length > 0 ? " or, if the user gives you a key, pass it to store_credential." : "";

/** For a caller with no connection that they may use. */
export function notConnected(
  publicUrl: string,
  { member }: Caller,
  view: ConnectionView,
  service: CatalogService,
): ToolgateError {
  const { id, name, connectionRule: mode } = service;
  const url = connectUrl(publicUrl, name);
  const hasShared = mode !== "personal" && view.shared.has(id);
  const details = {
    ...{ url, service: name, sent: false },
    reason: mode === "either" ? "missing" : "org_policy",
    credential_policy: mode === "either" ? undefined : { mode },
    credential_schema: formsForMembers(service),
  };
  const connect =
    member.kind === "agent"
      ? `An agent can't sign in, so ask an admin to connect an account for you at ${url}`
      : `Connect an account at ${url}`;
  const lacksApp =
    formsOf(service).length === 0 && signInStateOf(service.link.source, view.apps.get(id)) === "needs_app";
  const step = lacksApp
    ? `Nobody can sign in until an admin sets up its OAuth app at ${url}`
    : connect + pasteAdvice(service);
  const messages = {
    shared: `Your organization allows only shared connections to \`${name}\`, so a credential of your own would be ignored. Ask an admin to ${hasShared ? "share one with you" : "add one"}: ${url}`,
    personal: `Your organization has each member use their own account at \`${name}\`, and you have none. ${step}`,
    either: `You have no connection to \`${name}\`. ${hasShared ? "An admin can share one with you. " : ""}${step}`,
  };
  return new ToolgateError("AUTH_REQUIRED", messages[mode], details);
}

/** Adds the fix to what the upstream or the token endpoint said. Any other failure is left as it is. */
export function withFix(
  error: unknown,
  publicUrl: string,
  service: CatalogService,
  tool?: ToolDefinition,
  connection?: SavedConnection,
): unknown {
  if (!(error instanceof ToolgateError) || !error.code.startsWith("AUTH_")) return error;
  if (isConnector(service) && !connection && error.code === "AUTH_EXPIRED") {
    const url = `${publicUrl}/services/${service.name}`;
    const message = `${error.message} An admin can change the service's address at ${url}`;
    return new ToolgateError(error.code, message, { ...error.details, reason: "rejected", url, service: service.name });
  }
  const { reason = connection ? "rejected" : "missing" } = error.details;
  const scopes = reason === "missing_scope" ? missingScopesOf(error, service, tool) : undefined;
  const url = connectUrl(publicUrl, service.name, connection?.id, scopes);
  const need = scopes?.[0] ? ` It needs the scope ${quoted(scopes)}.` : "";
  const who = connection?.memberId === null ? "An admin can reconnect" : "Reconnect";
  const fix = connection
    ? `${who} "${nameOf(connection)}" at ${url}`
    : `Connect an account at ${url}${pasteAdvice(service)}`;
  return new ToolgateError(error.code, `${error.message}${need} ${fix}`, {
    ...error.details,
    ...{ reason, url, service: service.name, connection_id: connection?.id, missing_scopes: scopes },
    credential_schema: formsOf(service),
  });
}

/** Those that the upstream names, or else the least that the tool needs. */
function missingScopesOf({ details }: ToolgateError, { link }: CatalogService, tool?: ToolDefinition) {
  const named = details.missing_scopes as string[] | undefined;
  const provider = providerOf(link.source);
  return named?.[0] ? named : provider && tool && findTool(provider, tool.sourceName)?.scopes?.slice(0, 1);
}

export function connectionNotFound(id: string, service?: string): ToolgateError {
  const message = `You have no connection \`${id}\`${service ? ` to \`${service}\`` : ""}. Call list_connections for the ids.`;
  return new ToolgateError("CONNECTION_NOT_FOUND", message);
}

/** For a connection that exists, or is being made, against the service's rule. */
export function ignoredByRule({ name, connectionRule: mode }: CatalogService): ToolgateError {
  const message =
    mode === "shared"
      ? `Your organization allows only shared connections to \`${name}\`, so a personal one is never used. Ask an admin to share one.`
      : `Your organization has each member use their own account at \`${name}\`, so a shared one is never used.`;
  return new ToolgateError("PERMISSION_DENIED", message, { reason: "org_policy", credential_policy: { mode } });
}
