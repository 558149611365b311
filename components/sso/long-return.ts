import { returnPath } from "@/components/auth/sign-in-path";

// The way back travels in a cookie while the person is at their provider. An app's request for consent can be too long
// for one, so such a path waits in the tab instead.

const storageKey = "toolgate-return";
/** Well within what `/api/sso/start` takes. A path is percent-encoded, so a character is a byte. */
const longestSent = 1000;

/** `path`, or a short one that leads to it. */
export function shortenReturn(path: string): string {
  if (path.length <= longestSent) return path;
  sessionStorage.setItem(storageKey, path);
  return "/sign-in/resume";
}

export function resumeReturn(): void {
  location.replace(returnPath(sessionStorage.getItem(storageKey)));
}
