/** Served by the gateway and not by Next.js, so it takes a whole page load. */
export function ssoStartPath(provider: string, intent: { next?: string; invitation?: string; link?: "1" }): string {
  const query = new URLSearchParams({ provider });
  for (const [name, value] of Object.entries(intent)) if (value) query.set(name, value);
  return `/api/sso/start?${query}`;
}
