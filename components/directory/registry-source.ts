import { toHeaderCredential } from "@/components/add-service/server-source";
import type { Outputs } from "@/components/api/types";

export type RegistryServer = Outputs["search_mcp_registry"]["servers"][number];

const placeholder = /\{([\w.-]{1,100})\}/g;

/** What to give `add_service`, with the blanks filled in. A header that still has an empty one is not sent. */
export function toRegistrySource(server: Pick<RegistryServer, "url" | "headers">, valueOf: (name: string) => string) {
  const url = server.url.replace(placeholder, (_, name: string, at: number) => {
    // Up to the path, a blank may be a host with its port, or a whole base address.
    const isInOrigin = /^(https?:\/\/)?[^/?#]*$/i.test(server.url.slice(0, at));
    return isInOrigin ? valueOf(name).replace(/\/+$/, "") : encodeURIComponent(valueOf(name));
  });
  const headers = server.headers
    .filter(({ value }) => [...value.matchAll(placeholder)].every(([, name = ""]) => valueOf(name) !== ""))
    .map(({ name, value }) => {
      // People paste a token with its scheme.
      const filled = value.replace(placeholder, (_, blank: string) => valueOf(blank)).replace(/^(bearer )\1/i, "$1");
      return [name, filled] as const;
    });
  return { kind: "mcp", url, auth: toHeaderCredential(Object.fromEntries(headers)) } as const;
}
