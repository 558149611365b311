import { z } from "zod";
import { messageOf } from "@/server/platform/errors";
import { parseInput } from "@/server/platform/parse-input";
import { shorten } from "@/server/platform/text";
import { lineField } from "../operations/fields";
import { appLimits } from "./app-limits";
import { findRedirectFault } from "./redirect-uris";
import { refusal } from "./refusal";

export const deviceGrantType = "urn:ietf:params:oauth:grant-type:device_code";
export const grantTypes = ["authorization_code", "refresh_token", deviceGrantType];
export const secretMethods = ["client_secret_basic", "client_secret_post"];

export interface AppClient {
  id: string;
  name: string;
  redirectUris: string[];
  secretHash?: string | null;
}

/** People judge a client by its name, so that can't reorder the text around it. */
export const clientNameField = lineField(100).refine(
  (name) => !/\p{Bidi_Control}/u.test(name),
  "must not change the direction of text",
);

// Real clients misstate their application type, and list grants and scopes that they don't need, so the rest is not read.
const clientMetadata = z.object({
  client_name: clientNameField.nullish(),
  redirect_uris: z
    .array(z.string().trim())
    .refine(
      (uris) => uris.join("").length <= appLimits.redirectCharacters,
      `must have at most ${appLimits.redirectCharacters} characters in all`,
    )
    .nullish(),
  grant_types: z.array(z.string()).nullish(),
  token_endpoint_auth_method: z.string().nullish(),
  token_endpoint_auth_methods_supported: z.array(z.string()).nullish(),
  client_id: z.string().nullish(),
});

/** What a client says of itself, in a registration or in its metadata document. */
export function readClientMetadata(value: unknown) {
  let metadata: z.output<typeof clientMetadata>;
  try {
    metadata = parseInput(clientMetadata, value);
  } catch (error) {
    throw refusal("invalid_client_metadata", messageOf(error));
  }
  const redirectUris = metadata.redirect_uris ?? [];
  if (redirectUris.length === 0 && !metadata.grant_types?.includes(deviceGrantType))
    throw refusal("invalid_redirect_uri", "`redirect_uris` must list the addresses that people return to.");
  for (const uri of redirectUris) {
    const fault = findRedirectFault(uri);
    if (fault) throw refusal("invalid_redirect_uri", `The redirect address \`${shorten(uri, 200)}\` ${fault}.`);
  }
  return { ...metadata, name: metadata.client_name || "Unnamed app", redirectUris };
}

/** A client whose id is an address describes itself in the document there. */
export const isDocumentId = (clientId: string) => /^https?:\/\//i.test(clientId);

/**
 * The one thing about a client that is not just its own word. A document vouches only for its redirect addresses, so
 * for no device: anyone could send its id, and collect the token.
 */
export const verifiedHostOf = (clientId: string, redirectUri: string | null | undefined) =>
  redirectUri && isDocumentId(clientId) ? new URL(clientId).host : null;
