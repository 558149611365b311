import type { OAuthMetadata, OAuthProtectedResourceMetadata } from "@modelcontextprotocol/server";
import { appScopes } from "@/server/core/apps/app-scopes";
import { grantTypes, secretMethods } from "@/server/core/apps/client-metadata";
import { defaultScopes } from "@/server/core/identity/key-minting";
import { oauthPaths } from "./addresses";

/** RFC 9728. Clients ask for every scope that is listed here, so `admin` is not. */
export function resourceMetadata(issuer: string, resourcePath: string): OAuthProtectedResourceMetadata {
  return {
    resource: issuer + resourcePath,
    resource_name: "Toolgate",
    authorization_servers: [issuer],
    scopes_supported: defaultScopes,
    bearer_methods_supported: ["header"],
  };
}

/** RFC 8414. */
export function serverMetadata(issuer: string): OAuthMetadata {
  const authMethods = ["none", ...secretMethods];
  return {
    issuer,
    authorization_endpoint: issuer + oauthPaths.authorize,
    token_endpoint: issuer + oauthPaths.token,
    registration_endpoint: issuer + oauthPaths.register,
    revocation_endpoint: issuer + oauthPaths.revoke,
    device_authorization_endpoint: issuer + oauthPaths.deviceCode,
    scopes_supported: appScopes,
    response_types_supported: ["code"],
    response_modes_supported: ["query"],
    grant_types_supported: grantTypes,
    code_challenge_methods_supported: ["S256"],
    token_endpoint_auth_methods_supported: authMethods,
    revocation_endpoint_auth_methods_supported: authMethods,
    client_id_metadata_document_supported: true,
    authorization_response_iss_parameter_supported: true,
  };
}
