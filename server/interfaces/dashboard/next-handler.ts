import type { IncomingMessage, ServerResponse } from "node:http";
import type { Core } from "@/server/core/core";
import { isClaimed } from "@/server/core/identity/claim-instance";
import { callerOfSession, signIn, signOut } from "@/server/core/identity/sessions";
import { projectRoot } from "@/server/platform/project-root";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { fetchTrpc } from "../trpc/serve-trpc";
import { publishGateway, type GatewayHandle } from "./gateway-handle";
import { sessionCookieOf } from "./session-cookie";

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

// Set on every request that goes to Next.js, over whatever the client sent.
const addressHeader = "x-toolgate-source-address";

const pageHeaders = new Map([
  ["x-frame-options", "DENY"],
  ["x-content-type-options", "nosniff"],
  ["referrer-policy", "same-origin"],
]);

function handleOf(core: Core): GatewayHandle {
  return {
    publicUrl: core.publicUrl,
    authSecret: core.keyring.secretFor("next-auth"),
    sessionCookie: sessionCookieOf(core.publicUrl),
    isClaimed: () => isClaimed(core),
    signIn: ({ email, password, headers }) =>
      signIn(core, { email, password, address: headers[addressHeader] ?? "" }).then(
        (sessionToken) => ({ sessionToken }),
        (error: unknown) => ({ refusal: toToolgateError(error).message }),
      ),
    isSignedIn: async (token) => (await callerOfSession(core, token)) !== undefined,
    signOut: (token) => signOut(core, token),
    fetchTrpc: (request) => fetchTrpc(core, request),
  };
}

async function startNext(core: Core, isDevelopment: boolean): Promise<Handler> {
  publishGateway(handleOf(core));
  Object.assign(process.env, {
    NODE_ENV: isDevelopment ? "development" : "production",
    NEXTAUTH_URL: core.publicUrl,
    NEXT_TELEMETRY_DISABLED: "1",
  });
  const { default: next } = await import("next");
  const app = next({ dev: isDevelopment, dir: projectRoot });
  await app.prepare();
  return app.getRequestHandler();
}

/** Loads Next.js when a page is first asked for, so calls are served sooner after a start. */
export function dashboardHandler(core: Core, { isDevelopment }: { isDevelopment: boolean }): Handler {
  let starting: Promise<Handler> | undefined;
  return async (request, response) => {
    const handle = await (starting ??= startNext(core, isDevelopment));
    request.headers[addressHeader] = request.socket.remoteAddress;
    // A layout can't see its own path, and needs it to return there after signing in.
    request.headers["x-toolgate-request-url"] = request.url;
    await handle(request, response.setHeaders(pageHeaders));
  };
}
