import type { AuthOptions } from "next-auth";
import CredentialsProvider from "next-auth/providers/credentials";
import type { GatewayHandle } from "@/server/interfaces/dashboard/gateway-handle";

/** next-auth runs the form, CSRF and the cookie. The session is the gateway's: its token travels as `sub`. */
export function authOptions(gateway: GatewayHandle): AuthOptions {
  const { name, secure, maxAgeSeconds } = gateway.sessionCookie;
  return {
    secret: gateway.authSecret,
    useSecureCookies: secure,
    session: { strategy: "jwt", maxAge: maxAgeSeconds },
    cookies: { sessionToken: { name, options: { httpOnly: true, sameSite: "lax", path: "/", secure } } },
    pages: { signIn: "/sign-in", error: "/sign-in" },
    providers: [
      CredentialsProvider({
        credentials: { email: {}, password: {} },
        async authorize(credentials, request) {
          const outcome = await gateway.signIn({
            email: credentials?.email ?? "",
            password: credentials?.password ?? "",
            headers: request.headers ?? {},
          });
          // next-auth hands a thrown message to the form.
          if ("refusal" in outcome) throw new Error(outcome.refusal);
          return { id: outcome.sessionToken };
        },
      }),
    ],
    // The cookie holds the bare token and no claims, so signing out or removing a member ends it at once.
    jwt: {
      encode: ({ token }) => token?.sub ?? "",
      decode: async ({ token }) => (token && (await gateway.isSignedIn(token)) ? { sub: token } : null),
    },
    events: {
      async signOut({ token }: { token: { sub?: string } | null }) {
        if (token?.sub) await gateway.signOut(token.sub);
      },
    },
  };
}
