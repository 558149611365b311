import { z } from "zod";
import { basicAuthOf, type OauthClient, type Tokens } from "./oauth/oauth-client";
import { admitsReference, isReference, refusesReference } from "./references/reference";
import { minKeyLength, secretsIn, withoutScheme } from "./secret-values";

const reservedHeaders =
  /^(host|content-(length|type|encoding)|transfer-encoding|connection|keep-alive|upgrade|expect|mcp-.*)$/i;

const headerName = z
  .string()
  .trim()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, "must be an HTTP header name")
  .refine((name) => !reservedHeaders.test(name), "is a header that Toolgate sets itself");
const headerText = z
  .string()
  .trim()
  .regex(/^[\x20-\x7e]{1,16384}$/, "must be one line of ASCII text, at most 16,384 characters long");

/** For where no reference is resolved. */
export const headerValue = headerText.refine(...refusesReference);
export const secretValue = headerText.refine(...admitsReference());

export const endpointField = z
  .string()
  .trim()
  .max(4096)
  .refine((text) => {
    const url = URL.parse(text);
    return url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !/\p{Cc}/u.test(text);
  }, "must be an https:// address with no user name or password");

export const clientAuthField = z.enum(["form", "basic"]).describe("Where the client's id and secret are sent.");

export const credentialSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("bearer"),
    // People paste the whole header value.
    token: secretValue.overwrite((token) => token.replace(/^bearer\s+/i, "")),
  }),
  z.strictObject({
    type: z.literal("basic"),
    username: z
      .string()
      .trim()
      .max(1024)
      .refine((name) => /^[^:]+$/.test(name) || isReference(name), "must not be empty or hold a colon"),
    password: z
      .string()
      .max(1024)
      .refine(...admitsReference()),
  }),
  z.strictObject({
    type: z.literal("api_key"),
    in: z.enum(["header", "query"]).default("header"),
    name: headerName.default("X-API-Key"),
    key: secretValue,
  }),
  z.strictObject({ type: z.literal("headers"), headers: z.record(headerName, secretValue) }),
  z.strictObject({
    type: z.literal("client_credentials"),
    token_url: endpointField,
    client_id: secretValue,
    client_secret: secretValue,
    scope: headerValue.optional(),
    client_auth: clientAuthField.default("basic"),
  }),
]);

export type GivenCredential = z.output<typeof credentialSchema>;

/** One that is sent as it was given. */
export type Credential = Exclude<GivenCredential, { type: "client_credentials" }>;

/** One whose access token runs out. A client's own has none until it is first used. */
export type RenewedCredential =
  | { type: "oauth"; client: OauthClient; tokens: Tokens }
  | { type: "client_credentials"; client: OauthClient; scope?: string; tokens?: Tokens };

/** As it is kept. Stored sealed, so a change of shape needs a migration. */
export type HeldCredential = Credential | RenewedCredential;

/** The credential that one of a document's security schemes asks for. */
export const expectedAuth = z.object({
  scheme: z.string(),
  type: z.enum(["bearer", "basic", "api_key", "headers", "unsupported"]).describe("What to give as `auth.type`."),
  in: z.enum(["header", "query"]).optional(),
  name: z.string().optional(),
});
export type ExpectedAuth = z.output<typeof expectedAuth>;

export interface Security {
  /** Some operation can't be called without a credential. */
  isRequired: boolean;
  schemes: ExpectedAuth[];
}

/** A credential as it travels. */
export interface CredentialPlacement {
  /** Lower-case names. */
  headers: Record<string, string>;
  query: Record<string, string>;
  /** The values that must never come back in a reply or a record. */
  secrets: string[];
}

export function placeCredential(credential: HeldCredential | undefined): CredentialPlacement {
  switch (credential?.type) {
    case undefined:
      return { headers: {}, query: {}, secrets: [] };
    case "bearer":
      return { headers: { authorization: `Bearer ${credential.token}` }, query: {}, secrets: [credential.token] };
    case "basic": {
      const { username, password } = credential;
      const encoded = Buffer.from(`${username}:${password}`).toString("base64");
      // Many APIs take their key as the user name, with no password or a dummy. An email address is no key.
      const isKey = !password || (username.length >= minKeyLength && !username.includes("@"));
      const secrets = [encoded, password, ...(isKey ? [username] : [])];
      return { headers: { authorization: `Basic ${encoded}` }, query: {}, secrets };
    }
    case "api_key": {
      const { name, key } = credential;
      return credential.in === "query"
        ? { headers: {}, query: { [name]: key }, secrets: [key] }
        : { headers: { [name.toLowerCase()]: key }, query: {}, secrets: [withoutScheme(key)] };
    }
    case "headers": {
      const entries = Object.entries(credential.headers);
      const headers = Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value]));
      return { headers, query: {}, secrets: entries.flatMap(([name, value]) => secretsIn(name, value)) };
    }
    case "oauth":
    case "client_credentials": {
      const { client, tokens } = credential;
      const ofClient = client.clientSecret ? [client.clientSecret, basicAuthOf(client)] : [];
      const secrets = [tokens?.accessToken, tokens?.refreshToken, ...ofClient].filter((one) => one !== undefined);
      return { headers: { authorization: `Bearer ${tokens?.accessToken ?? ""}` }, query: {}, secrets };
    }
  }
}
