import type { Core } from "@/server/core/core";
import { isClaimed } from "@/server/core/identity/claim-instance";
import { callerOfSession, signOut } from "@/server/core/identity/sessions";
import { signIn } from "@/server/core/identity/sign-in";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { openApiDocument } from "../rest/openapi-document";
import { queryTrpc } from "../trpc/serve-trpc";
import { sessionCookieOf } from "./session-cookie";
import type { GatewayCalls, GatewaySettings } from "./start-next";

// The gateway's end of what the dashboard's server code may ask for.

/** Set on every request that goes to Next.js, over whatever the client sent. */
export const addressHeader = "x-toolgate-source-address";

export function gatewaySettings({ publicUrl, isDemo, keyring }: Core): GatewaySettings {
  return { publicUrl, isDemo, authSecret: keyring.secretFor("next-auth"), sessionCookie: sessionCookieOf(publicUrl) };
}

export function gatewayCalls(core: Core): GatewayCalls {
  return {
    isClaimed: () => isClaimed(core),
    signIn: ({ email, password, headers }) =>
      signIn(core, { email, password, address: headers[addressHeader] ?? "" }).then(
        (sessionToken) => ({ sessionToken }),
        (error: unknown) => ({ refusal: toToolgateError(error).message }),
      ),
    isSignedIn: async (token) => (await callerOfSession(core, token)) !== undefined,
    signOut: (token) => signOut(core, token),
    openApiText: () => Promise.resolve(JSON.stringify(openApiDocument(core.publicUrl))),
    queryTrpc: (url, cookie) => queryTrpc(core, url, cookie),
  };
}
