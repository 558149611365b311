import { randomUUID } from "node:crypto";
import type { OutgoingHttpHeaders } from "node:http";
import { memberOf, type Json, type JsonObject } from "@/server/platform/json";
import { metaKeys } from "@/server/platform/mcp-protocol";
import { encodeHeaderValue } from "@/server/providers/mcp/routing-headers";

const at = (message: JsonObject, ...path: string[]) => path.reduce<Json | undefined>(memberOf, message);

export const revisionNamedIn = (message: JsonObject) => at(message, "params", "_meta", metaKeys.protocolVersion);

const headersOf = (values: Record<string, Json | undefined>): OutgoingHttpHeaders =>
  Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) =>
      typeof value === "string" ? [[name, encodeHeaderValue(value)]] : [],
    ),
  );

/** What HTTP says in headers, and stdio only in its messages. */
export class MessageHeaders {
  // The gateway keeps nothing under a session's id, so ours holds across its restarts. It tells whose call is cancelled.
  private readonly ofHandshake: OutgoingHttpHeaders = { "mcp-session-id": randomUUID() };

  of(message: JsonObject): OutgoingHttpHeaders {
    const common = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    const revision = revisionNamedIn(message);
    if (revision === undefined) return { ...common, ...this.ofHandshake };
    const { method } = message;
    const name = at(message, "params", method === "resources/read" ? "uri" : "name");
    return { ...common, ...headersOf({ "mcp-protocol-version": revision, "mcp-method": method, "mcp-name": name }) };
  }

  /** A 2025 client states its revision and its name only once. The log knows it by that name. */
  noteHandshake(request: JsonObject, response: JsonObject): void {
    const [name, version] = ["name", "version"].map((field) => at(request, "params", "clientInfo", field));
    const client = typeof name === "string" && typeof version === "string" ? `${name}/${version}` : undefined;
    const protocolVersion = at(response, "result", "protocolVersion");
    const agent = client?.slice(0, 200).replace(/[^ -~]/g, "?");
    Object.assign(this.ofHandshake, headersOf({ "mcp-protocol-version": protocolVersion, "user-agent": agent }));
  }
}
