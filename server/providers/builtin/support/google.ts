import type { Json } from "@/server/platform/json";
import type { Diagnosis } from "../../http-failure";
import type { Reply } from "../api";
import type { OauthProfile } from "../oauth-profile";
import { listAt, pick, textAt, type Shape } from "../shape";
import type { Page } from "./pages";

export const googleScopes = (...names: string[]) => names.map((name) => `https://www.googleapis.com/auth/${name}`);

export function googleOauth(apiName: string, scopes: string[]): OauthProfile {
  return {
    authorizeUrl: "https://accounts.google.com/o/oauth2/v2/auth",
    tokenUrl: "https://oauth2.googleapis.com/token",
    scopes,
    // A refresh token comes only with a fresh consent, and a second account only if Google asks which.
    authorizeParameters: { access_type: "offline", prompt: "consent select_account" },
    pkce: true,
    clientAuth: "form",
    revoke: {
      method: "POST",
      url: "https://oauth2.googleapis.com/revoke",
      auth: "none",
      body: { format: "form", field: "token" },
    },
    setup: {
      url: "https://console.cloud.google.com/auth/clients",
      steps: [
        "Create a Google Cloud project for this service alone. Disconnecting an account revokes all that it granted to the project, so services that share one are disconnected together.",
        `Under APIs & Services, enable the ${apiName}.`,
        "Under Google Auth Platform, choose the audience Internal if you have Google Workspace. An External app that is still in testing admits only its test users, and their connections end after 7 days.",
        "Under Data Access, add the scopes shown here.",
        "Under Clients, create a Web application with the redirect address shown here, and copy its id and secret.",
      ],
    },
  };
}

export const pageQuery = ({ limit, cursor }: Page) => ({ maxResults: limit, pageToken: cursor });

export const nextPageToken = (reply: Json) => textAt(reply, "nextPageToken") ?? null;

/** The shape of a page of a list. Google leaves an empty list out. */
export const googlePage = (name: string, path: string, row: Shape) => ({
  [name]: (reply: Json) => listAt(reply, path).map((item) => pick(item, row)),
  next_cursor: nextPageToken,
});

const kinds: Record<string, Diagnosis["kind"]> = {
  rateLimitExceeded: "rate_limit",
  userRateLimitExceeded: "rate_limit",
  sharingRateLimitExceeded: "rate_limit",
  RATE_LIMIT_EXCEEDED: "rate_limit",
  dailyLimitExceeded: "plan_limit",
  quotaExceeded: "plan_limit",
  storageQuotaExceeded: "plan_limit",
  insufficientPermissions: "scope",
  ACCESS_TOKEN_SCOPE_INSUFFICIENT: "scope",
  appNotAuthorizedToFile: "scope",
};

/** Google answers 403 for limits and scopes alike, and tells them apart by a reason in one of two lists. */
export function diagnoseGoogle({ status, body }: Reply): Diagnosis | undefined {
  const says = status >= 400 ? textAt(body, "error.message") : undefined;
  if (says === undefined) return undefined;
  if (status === 401) return { kind: "credential", says };
  // Google asks for a retry after any 5xx, its 500 included.
  if (status >= 500) return { kind: "upstream", says, retryable: true };
  // It changed between our reading and our writing it.
  if (status === 412) return { kind: "caller", says, retryable: true };
  const reasons = [...listAt(body, "error.errors"), ...listAt(body, "error.details")].map(
    (entry) => textAt(entry, "reason") ?? "",
  );
  const kind =
    status === 429 ? "rate_limit" : (Object.entries(kinds).find(([name]) => reasons.includes(name))?.[1] ?? "caller");
  const missingScopes = reasons.includes("appNotAuthorizedToFile") ? googleScopes("drive") : undefined;
  return { kind, says, missingScopes, retryAfterSeconds: secondsUntil(/Retry after (\S+Z)/.exec(says)?.[1]) };
}

function secondsUntil(time = ""): number | undefined {
  const seconds = Math.ceil((Date.parse(time) - Date.now()) / 1000);
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}
