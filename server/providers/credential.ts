import { z } from "zod";

const reservedHeaders =
  /^(host|content-(length|type|encoding)|transfer-encoding|connection|keep-alive|upgrade|expect|mcp-.*)$/i;

const headerName = z
  .string()
  .trim()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, "must be an HTTP header name")
  .refine((name) => !reservedHeaders.test(name), "is a header that Toolgate sets itself");
const headerValue = z
  .string()
  .trim()
  .regex(/^[\x20-\x7e]{1,16384}$/, "must be one line of ASCII text, at most 16,384 characters long");

export const credentialSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("bearer"),
    // People paste the whole header value.
    token: headerValue.overwrite((token) => token.replace(/^bearer\s+/i, "")),
  }),
  z.strictObject({
    type: z.literal("basic"),
    username: z
      .string()
      .trim()
      .max(1024)
      .regex(/^[^:]+$/, "must not be empty or hold a colon"),
    password: z.string().max(1024),
  }),
  z.strictObject({
    type: z.literal("api_key"),
    in: z.enum(["header", "query"]).default("header"),
    name: headerName.default("X-API-Key"),
    key: headerValue,
  }),
  z.strictObject({ type: z.literal("headers"), headers: z.record(headerName, headerValue) }),
]);

export type Credential = z.output<typeof credentialSchema>;

/** A credential as it travels. */
export interface CredentialPlacement {
  /** Lower-case names. */
  headers: Record<string, string>;
  query: Record<string, string>;
  /** The values that must never come back in a reply or a record. */
  secrets: string[];
}

export function placeCredential(credential: Credential | undefined): CredentialPlacement {
  switch (credential?.type) {
    case undefined:
      return { headers: {}, query: {}, secrets: [] };
    case "bearer":
      return { headers: { authorization: `Bearer ${credential.token}` }, query: {}, secrets: [credential.token] };
    case "basic": {
      const encoded = Buffer.from(`${credential.username}:${credential.password}`).toString("base64");
      // With no password, the user name is the key.
      const secrets = [encoded, credential.password || credential.username];
      return { headers: { authorization: `Basic ${encoded}` }, query: {}, secrets };
    }
    case "api_key":
      return credential.in === "query"
        ? { headers: {}, query: { [credential.name]: credential.key }, secrets: [credential.key] }
        : placeCredential({ type: "headers", headers: { [credential.name]: credential.key } });
    case "headers": {
      const entries = Object.entries(credential.headers);
      const headers = Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value]));
      // In "Token abc" the secret is "abc", and it can be echoed without its scheme.
      const secrets = entries.map(([, value]) => value.replace(/^[a-z]+ +/i, ""));
      return { headers, query: {}, secrets };
    }
  }
}
