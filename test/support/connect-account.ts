import { trpcClient } from "./clients";

/** Signs in at a provider as a browser with that session would, and stops where it is sent back. */
export async function beginSignIn(gatewayUrl: string, session: string, account: string, input: object): Promise<URL> {
  const { url, error } = await trpcClient(gatewayUrl, session).mutate("start_sign_in", input);
  if (error) throw Object.assign(new Error(error.message), error);
  const jar = new Map<string, string>();
  let place = new URL(url);
  while (place.pathname !== "/api/connections/callback") {
    if (place.pathname.startsWith("/interaction/")) place.searchParams.set("account", account);
    const reply = await fetch(place, { redirect: "manual", headers: { cookie: [...jar.values()].join("; ") } });
    for (const cookie of reply.headers.getSetCookie()) jar.set(cookie.split("=")[0]!, cookie.split(";")[0]!);
    const [location, text] = [reply.headers.get("location"), await reply.text()];
    if (!location) throw new Error(`${place} answered ${reply.status}: ${text}`);
    place = new URL(location, place);
  }
  return place;
}

/** Answers the new connection's id, or the failure that the page would show. */
export async function finishSignIn(callback: URL, session: string) {
  const reply = await fetch(callback, { redirect: "manual", headers: { cookie: session } });
  const page = new URL(reply.headers.get("location")!, callback);
  const shown = /^toolgate-connect-failure=([^;]*)/.exec(reply.headers.getSetCookie()[0] ?? "")?.[1];
  return { page, id: page.searchParams.get("connected"), failure: shown && decodeURIComponent(shown) };
}

export async function connectAccount(gatewayUrl: string, session: string, account: string, input: object) {
  return finishSignIn(await beginSignIn(gatewayUrl, session, account, input), session);
}
