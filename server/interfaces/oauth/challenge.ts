import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { canManage, spellOut } from "@/server/core/apps/app-scopes";
import type { Core } from "@/server/core/core";
import { hasScope, type Caller, type Scope } from "@/server/core/identity/caller";
import { defaultScopes } from "@/server/core/identity/key-minting";
import { isMcpPath, issuerFor, oauthPaths } from "./addresses";

// The `WWW-Authenticate` headers from which a client learns where to sign in, and for what (RFC 6750, RFC 9728).

function challenge(core: Core, request: IncomingMessage, scopes: Scope[], error?: string): OutgoingHttpHeaders {
  const { pathname, search } = new URL(request.url ?? "", core.publicUrl);
  // Strict clients want the metadata to name the very address that they were given, query and all.
  const resource = isMcpPath(pathname) ? pathname + search.replaceAll("\\", "%5C") : "/mcp";
  const metadata = issuerFor(core, request) + oauthPaths.resourceMetadata + resource;
  const parameters = `resource_metadata="${metadata}", scope="${scopes.join(" ")}"${error ? `, error="${error}"` : ""}`;
  return { "www-authenticate": `Bearer ${parameters}` };
}

export function signInChallenge(core: Core, request: IncomingMessage): OutgoingHttpHeaders {
  const hasTried = request.headers.authorization ?? request.headers["x-api-key"];
  return challenge(core, request, defaultScopes, hasTried ? "invalid_token" : undefined);
}

/** Only if a new consent could give the caller the scope that it lacks. */
export function scopeChallenge(core: Core, request: IncomingMessage, caller: Caller, needed: Scope | null) {
  const { key } = caller;
  if (!key?.isToken || !needed || hasScope(key, needed) || (needed === "admin" && !canManage(caller))) return undefined;
  return challenge(core, request, spellOut([...key.scopes, needed]), "insufficient_scope");
}
