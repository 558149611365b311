import { OAuthError, type OAuthErrorCode } from "@modelcontextprotocol/server";

type DeviceErrorCode = "authorization_pending" | "slow_down" | "expired_token";

/** A failure that an OAuth client is told about, in the protocol's own words. */
export const refusal = (code: `${OAuthErrorCode}` | DeviceErrorCode, description: string) =>
  new OAuthError(code, description);
