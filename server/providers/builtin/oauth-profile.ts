/** How one provider does OAuth 2. What is left out is as the standard has it. */
export interface OauthProfile {
  authorizeUrl: string;
  tokenUrl: string;
  /** Asked for by default: the least that all of its tools need. */
  scopes: string[];
  /** In place of `scope`. */
  scopeParameter?: string;
  /** In place of a space. */
  scopeSeparator?: string;
  /** More parameters for the authorization request. */
  authorizeParameters?: Record<string, string>;
  pkce: boolean;
  /** Where the client's id and secret go. */
  clientAuth: "form" | "basic";
  /** In place of a form. */
  tokenBody?: "json";
  /** The member of the token reply that holds the person's own token, if the reply has it. */
  tokenUnder?: string;
  /** Paths in the token reply that together identify the account, where its name alone may not: `team.id`. */
  accountIn?: string[];
  revoke?: Revocation;
  /** How an admin creates the app. */
  setup: { url: string; steps: string[] };
}

export interface Revocation {
  method: "GET" | "POST" | "DELETE";
  /** `{client_id}` is filled in. */
  url: string;
  /** Who is asking: the app with Basic, the token itself as a bearer, or nobody. */
  auth: "client" | "token" | "none";
  /** The body that names the token. */
  body?: { format: "form" | "json"; field: string };
}
