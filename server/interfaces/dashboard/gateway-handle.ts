// Next.js bundles its own copy of whatever it imports, so it is handed the running server through `globalThis`.
// It also runs in a thread of its own, so only plain data crosses this line.

type SignInOutcome = { sessionToken: string } | { refusal: string };

export interface GatewayHandle {
  /** `TOOLGATE_URL`, or this server on localhost. No final slash. */
  publicUrl: string;
  isDemo: boolean;
  /** For next-auth's CSRF tokens. */
  authSecret: string;
  /** The cookie's value is the session token itself, which the server looks up on every request. */
  sessionCookie: { name: string; secure: boolean; maxAgeSeconds: number };
  /** False until the operator's account exists. */
  isClaimed(): Promise<boolean>;
  /** `headers` are those of the browser's request. A refusal is a sentence to show. */
  signIn(attempt: { email: string; password: string; headers: Record<string, string> }): Promise<SignInOutcome>;
  isSignedIn(sessionToken: string): Promise<boolean>;
  signOut(sessionToken: string): Promise<void>;
  /** The same as `/api/v1/openapi.json`. */
  openApiText(): Promise<string>;
  /** Answers a tRPC query for a server component. `cookie` is the browser's header. */
  queryTrpc(url: string, cookie: string): Promise<{ status: number; body: string }>;
}

const slot = globalThis as { toolgate?: GatewayHandle };

export function publishGateway(handle: GatewayHandle): void {
  slot.toolgate = handle;
}

export function runningGateway(): GatewayHandle {
  if (!slot.toolgate)
    throw new Error("The dashboard runs inside the Toolgate server. Use `npm start` or `npm run dev`.");
  return slot.toolgate;
}

/** The build renders its error pages while no gateway runs. */
export const isDemo = () => slot.toolgate?.isDemo ?? false;
