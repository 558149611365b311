import { trpcClient } from "./clients";

/** Follows redirects and keeps cookies by host, as a browser does. `session` is a `Cookie` header to start with. */
export function ssoBrowser(gatewayUrl: string, session = "") {
  const jars = new Map<string, Map<string, string>>();
  function jarOf(url: string | URL) {
    const { host } = new URL(url);
    if (!jars.has(host)) jars.set(host, new Map());
    return jars.get(host)!;
  }
  function keep(url: string | URL, pairs: string[]) {
    for (const pair of pairs.filter(Boolean)) jarOf(url).set(pair.split("=")[0]!, pair.split(";")[0]!);
  }
  const cookiesFor = (url: string | URL) => [...jarOf(url).values()].join("; ");
  const setSession = (cookies: string) => keep(gatewayUrl, cookies.split("; "));
  setSession(session);

  async function follow(url: URL, isThere: (url: URL) => boolean, subject = ""): Promise<URL> {
    if (isThere(url)) return url;
    if (url.pathname.startsWith("/interaction/")) url.searchParams.set("subject", subject);
    const reply = await fetch(url, { redirect: "manual", headers: { cookie: cookiesFor(url) } });
    keep(url, reply.headers.getSetCookie());
    const [location, text] = [reply.headers.get("location"), await reply.text()];
    if (!location) throw new Error(`${url} answered ${reply.status}: ${text}`);
    return follow(new URL(location, url), isThere, subject);
  }

  const isPage = (url: URL) => !/^\/(api|auth|interaction)\b/.test(url.pathname);

  /** Stops where the provider sends the browser back. */
  const begin = (subject: string, query: Record<string, string>) =>
    follow(
      new URL(`${gatewayUrl}/api/sso/start?${new URLSearchParams(query)}`),
      (url) => url.pathname === "/api/sso/callback" || isPage(url),
      subject,
    );

  async function finish(callback: URL) {
    const page = await follow(callback, isPage);
    const shown = page.searchParams.has("sso") ? jarOf(page).get("toolgate-sso-failure")?.split("=")[1] : undefined;
    const dashboard = trpcClient(gatewayUrl, cookiesFor(gatewayUrl));
    return { page, failure: shown && decodeURIComponent(shown), dashboard, me: await dashboard.query("get_me") };
  }

  return {
    begin,
    finish,
    setSession,
    signIn: async (subject: string, query: Record<string, string>) => finish(await begin(subject, query)),
  };
}
