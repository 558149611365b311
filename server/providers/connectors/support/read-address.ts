import { invalidArgument } from "@/server/platform/invalid-arguments";
import { quoted, shorten } from "@/server/platform/text";
import { parseAddress } from "../address";
import type { Site } from "../connector";

export const connectSeconds = 5;

/** A site's address, with its credential in place of the address's own. Options that aren't `allowed` are refused. */
export function readAddress({ address, credential }: Site, allowed: string[] = []) {
  const parsed = parseAddress(address);
  const options = new URLSearchParams();
  for (const [given, value] of new URLSearchParams(parsed.query)) {
    const name = allowed.find((one) => one.toLowerCase() === given.toLowerCase());
    if (!name) {
      const advice = allowed.length > 0 ? `It takes only ${quoted(allowed)}` : "Leave out all from the ? on";
      throw invalidArgument("url", `has the option \`${shorten(given, 40)}\`, which Toolgate doesn't use. ${advice}`);
    }
    options.append(name, value);
  }
  const { username, password } = credential?.type === "basic" ? credential : parsed;
  return { ...parsed, username, password, options };
}

export function onlyHost({ hosts }: ReturnType<typeof readAddress>) {
  const [host] = hosts;
  if (!host || hosts.length > 1) throw invalidArgument("url", "must name one host");
  return host;
}

/** As a socket takes it. */
export const withoutBrackets = (host: string) => host.replace(/^\[|\]$/g, "");
