import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, type JsonObject } from "@/server/platform/json";
import { objectIn, type OauthClient } from "./oauth-client";

// Where providers' token replies depart from the standard, and nowhere else.

/** `grant`: the code or refresh token is dead. `client`: the app is refused. `passing`: nothing says that it will last. */
export type Refused = "grant" | "client" | "passing";

const deadGrant =
  /^(invalid_grant|(invalid|bad)_(refresh_token|code|verification_code)|token_(revoked|expired)|account_inactive)$/;
const badClient =
  /^((invalid|unauthorized)_client(_id)?|bad_client_secret|incorrect_client_credentials|invalid_(scope|target))$/;

export class TokenRefusal extends ToolgateError {
  constructor(
    readonly refused: Refused,
    message: string,
  ) {
    super("UPSTREAM_ERROR", message, { reason: "token_endpoint", sent: false }, { retryable: refused === "passing" });
  }
}

function refusalOf({ tokenUrl }: OauthClient, status: number, { error }: JsonObject): TokenRefusal {
  // Only what is shaped like an error code is repeated: a description may quote the secret.
  const code = typeof error === "string" && /^[a-z]+(_[a-z]+){0,5}$/.test(error) ? error : "";
  const isFinal = status < 500 && status !== 429;
  const isClient = badClient.test(code) || status === 401;
  const refused = isFinal && deadGrant.test(code) ? "grant" : isFinal && isClient ? "client" : "passing";
  const said = code ? `\`${code}\`` : `HTTP ${status} with no token`;
  return new TokenRefusal(refused, `The token endpoint at ${new URL(tokenUrl).origin} answered ${said}.`);
}

/** The reply as the standard would have it, beside the reply as it came. Throws for a failure, in a 200 too. */
export async function normalizeTokenReply(client: OauthClient, response: Response) {
  const text = await response.text();
  const original = /^\w+=/.test(text) ? Object.fromEntries(new URLSearchParams(text)) : objectIn(text);
  const inner = client.tokenUnder === undefined ? undefined : original[client.tokenUnder];
  const { access_token, refresh_token, expires_in, scope } =
    isJsonObject(inner) && inner.access_token ? inner : original;
  if (!response.ok || !access_token) throw refusalOf(client, response.status, original);
  const seconds = Number(expires_in);
  const standard = Response.json({
    access_token,
    // Slack says `user` or `bot`.
    token_type: "bearer",
    refresh_token: typeof refresh_token === "string" && refresh_token ? refresh_token : undefined,
    expires_in: seconds > 0 ? seconds : undefined,
    scope: [scope]
      .flat()
      .filter((one) => typeof one === "string")
      .join(" ")
      .replaceAll(",", " "),
  });
  return { standard, original };
}
