import type { Inputs } from "@/components/api/types";
import type { Credential } from "@/server/providers/credential";
import type { ConfiguredServer } from "./client-config";

// `${NAME}` as clients write it, and the blanks that instructions leave: `<your-token>`, `<API_KEY>`, `YOUR_API_KEY`.
const placeholder =
  /\$\{(?:env:|input:)?([\w.-]+)(?::-([^}]*))?\}|<((?:[Yy]our|YOUR)[\w -]*|[A-Z][A-Z\d_]{2,})>|\b((?:YOUR|your)[_-][\w-]*(?:KEY|TOKEN|SECRET|HERE|key|token|secret|here))\b/g;

function textsOf(server: ConfiguredServer): string[] {
  return server.kind === "mcp"
    ? [server.url, ...Object.values(server.headers)]
    : [server.command, ...server.args, server.cwd ?? "", ...Object.values(server.env)];
}

/** What a configuration leaves to be filled in, by name, with the default that it gives. */
export function blanksOf(server: ConfiguredServer): Map<string, string | undefined> {
  const found = textsOf(server).flatMap((text) => [...text.matchAll(placeholder)]);
  return new Map(found.map(([, name, fallback, bracketed, bare]) => [name ?? bracketed ?? bare ?? "", fallback]));
}

/** A blank with no value and no default stays as it is written. */
export function fillBlanks(text: string, values: ReadonlyMap<string, string>): string {
  return text.replace(placeholder, (whole, name?: string, fallback?: string, bracketed?: string, bare?: string) => {
    const value = values.get(name ?? bracketed ?? bare ?? "")?.trim() ?? "";
    return value === "" ? (fallback ?? whole) : value;
  });
}

export function toSource(
  server: ConfiguredServer,
  values: ReadonlyMap<string, string>,
): Inputs["add_service"] & object {
  const fill = (text: string) => fillBlanks(text, values);
  const fillEach = (texts: Record<string, string>) =>
    Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, fill(text)]));
  if (server.kind === "stdio") {
    const { kind, command, args, cwd, env } = server;
    return { kind, command: fill(command), args: args.map(fill), cwd: cwd && fill(cwd), env: fillEach(env) };
  }
  const auth = toHeaderCredential(fillEach(server.headers));
  return { kind: server.kind, url: fill(server.url), ...(auth && { auth }) };
}

export function toHeaderCredential(headers: Record<string, string>): Credential | undefined {
  const [first, second] = Object.entries(headers);
  if (!first) return undefined;
  const isBearer = !second && /^authorization$/i.test(first[0]) && /^bearer\s/i.test(first[1]);
  return isBearer ? { type: "bearer", token: first[1] } : { type: "headers", headers };
}

/** `GitHub MCP` as `github_mcp`. Nothing if it has no letter to start with. */
export function serviceNameOf({ name }: ConfiguredServer): string | undefined {
  return (
    name
      .toLowerCase()
      .replace(/^[^a-z]+/, "")
      .replace(/[^a-z\d]+/g, "_")
      .slice(0, 40)
      .replace(/_$/, "") || undefined
  );
}
