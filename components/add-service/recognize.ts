import type { Translate } from "@/components/i18n/translate";
import { kindOfScheme, type ConnectorKind } from "@/server/providers/connectors/kinds";
import { readClientConfig, type ConfiguredServer } from "./client-config";

export type Recognized =
  | { type: "empty" }
  | { type: "address"; url: string }
  /** Any other scheme than the web's. It may hold a password, so it is never shown again. */
  | { type: "system"; url: string; kind?: ConnectorKind }
  | { type: "document"; text: string }
  | { type: "servers"; servers: ConfiguredServer[] }
  | { type: "unreadable"; problem: string };

const documentVersion = /\b(openapi|swagger)["']?\s*:\s*["']?\d/;
const configKey = /"(mcpServers|context_servers|command|url|serverUrl|httpUrl|uri)"\s*:|"servers"\s*:\s*\{/;
const bareHost = /^(localhost|[\w-]+(\.[\w-]+)+|\[[\da-f:]+\])(:\d+)?([/?]|$)/i;
// As in `DATABASE_URL="postgresql+psycopg://…"`.
const otherScheme = /^[\w =:"'`-]{0,40}?\b(?!https?:)([a-z]+)(?:\+\w+)?:\/\/.*$/i;
const loopback = /^(localhost|127(\.\d+){3}|\[::1\])([:/?]|$)/i;

/** What was put in the box. Only the server can tell what an address leads to, or what is wrong with a document. */
export function recognize(t: Translate, pasted: string): Recognized {
  // The fence's lines stay as empty ones, so that a fault's line is the one on screen.
  const text = pasted.replace(/^\uFEFF/, "").replace(/^(\s*)```\w*(?=\r?\n)([^]*)```\s*$/, "$1$2");
  const word = text.trim().replace(/^["'<](\S+)["'>]$/, "$1");
  if (!word) return { type: "empty" };
  if (/^https?:\/\/\S+$/i.test(word)) return { type: "address", url: word };
  const scheme = otherScheme.exec(word)?.[1]?.toLowerCase();
  if (scheme) return { type: "system", url: word, kind: kindOfScheme(scheme) };
  if (bareHost.test(word) && !/\s/.test(word))
    return { type: "address", url: `${loopback.test(word) ? "http" : "https"}://${word}` };
  if (!documentVersion.test(text) && configKey.test(text)) {
    const config = readClientConfig(t, text);
    return "servers" in config ? { type: "servers", ...config } : { type: "unreadable", ...config };
  }
  if (word.startsWith("{") || word.includes("\n")) return { type: "document", text };
  return {
    type: "unreadable",
    problem: t(
      "This is no address that starts with http:// or https://, no API description and no client's configuration.",
    ),
  };
}
