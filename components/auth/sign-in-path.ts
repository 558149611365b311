/** The sign-in page, set to come back to `path`. */
export function signInPath(path: string): string {
  return path === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next: path })}`;
}

/** Where to go after signing in. The parameter comes from a link, so it may only name a page of this site. */
export function returnPath(next: unknown): string {
  const origin = "http://localhost";
  const url = typeof next === "string" ? URL.parse(next, origin) : null;
  return url?.origin === origin && /^\/(?!\/)/.test(url.pathname) ? url.pathname + url.search : "/";
}
