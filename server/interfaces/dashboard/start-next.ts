import type { IncomingMessage, ServerResponse } from "node:http";
import { projectRoot } from "@/server/platform/project-root";
import { publishGateway, type GatewayHandle } from "./gateway-handle";

export type GatewaySettings = Pick<GatewayHandle, "publicUrl" | "isDemo" | "authSecret" | "sessionCookie">;
export type GatewayCalls = Omit<GatewayHandle, keyof GatewaySettings>;
export type PageHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Starts Next.js in the calling thread. */
export async function startNext(handle: GatewayHandle, isDevelopment: boolean): Promise<PageHandler> {
  publishGateway(handle);
  Object.assign(process.env, {
    NODE_ENV: isDevelopment ? "development" : "production",
    NEXTAUTH_URL: handle.publicUrl,
    NEXT_TELEMETRY_DISABLED: "1",
  });
  const { default: next } = await import("next");
  const app = next({ dev: isDevelopment, dir: projectRoot });
  await app.prepare();
  return app.getRequestHandler();
}
