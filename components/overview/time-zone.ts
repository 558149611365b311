/** Tells the server the viewer's zone, so that its first paint already counts their days. */
export const zoneCookie = "toolgate-time-zone";

/** Null for what is no zone. */
export function readTimeZone(name: string | undefined): string | null {
  if (!name) return null;
  try {
    return new Intl.DateTimeFormat("en", { timeZone: name.trim() }).resolvedOptions().timeZone;
  } catch {
    return null;
  }
}

/** A browser that can't tell answers a name that is no zone. */
export const browserZone = () => readTimeZone(new Intl.DateTimeFormat().resolvedOptions().timeZone) ?? "UTC";
