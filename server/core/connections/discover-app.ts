import { ToolgateError } from "@/server/platform/errors";
import { discoverAuthorization } from "@/server/providers/oauth/discovery";
import type { Guarded } from "../access/escalation-guard";
import type { CatalogService } from "../catalog/catalog";
import type { Core } from "../core";
import type { OperationContext } from "../operations/operation";
import { originAt, sharesMark, type Place } from "./addresses";
import { endConnections, type Ended } from "./end-connections";
import { readApp, settingsOf, writeApp, type OauthApp } from "./oauth-app";

/** The app that an MCP server's metadata describes, with no client yet. `known` lends the mark that it has. */
export async function discoverApp(server: Place, known?: OauthApp): Promise<OauthApp | undefined> {
  const marked = known?.allowPrivateNetwork ? [known.discovered?.issuer, known.discovered?.tokenUrl].map(originAt) : [];
  const discovered = await discoverAuthorization(
    server.url,
    (url) => sharesMark(server, url) || marked.includes(originAt(url)),
  );
  return discovered && { discovered, allowPrivateNetwork: sharesMark(server, discovered.tokenUrl) };
}

/** What an MCP server says now of signing in, if it has said it before. Only an admin asks, since it can end connections. */
export async function rediscover(
  { core, rows }: OperationContext,
  { id, link: { source, allowPrivateNetwork } }: CatalogService,
  given: { url?: string; allow_private_network?: boolean } = {},
): Promise<{ found?: OauthApp; isMoved?: boolean; warnings: string[] }> {
  const known = await readApp(rows, core.keyring, id);
  if (source.kind !== "mcp" || !known?.discovered) return { warnings: [] };
  const { url = source.url, allow_private_network: mark } = given;
  if (originAt(url) !== originAt(source.url)) return { warnings: [] };
  try {
    const found = await discoverApp(
      { url, allowPrivateNetwork: mark ?? allowPrivateNetwork, isVouched: mark === true },
      known,
    );
    const isMoved =
      found &&
      settingsOf(source, { ...known, discovered: found.discovered }).tokenUrl !== settingsOf(source, known).tokenUrl;
    return { found, isMoved, warnings: [] };
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    return { warnings: [`How to sign in could not be read again, so it stays as it was. ${error.message}`] };
  }
}

/** Stores what was found. Another token endpoint ends the sign-ins, the client and the mark that were for the old one. */
export async function storeDiscovered(
  guarded: Guarded,
  core: Core,
  service: CatalogService,
  found: OauthApp,
): Promise<Ended[]> {
  const { rows, record, author } = guarded;
  const known = await readApp(rows, core.keyring, service.id);
  if (JSON.stringify(known?.discovered) === JSON.stringify(found.discovered)) return [];
  const kept = known && { ...known, discovered: found.discovered };
  const [before, after] = [known, kept ?? found].map((app) => settingsOf(service.link.source, app).tokenUrl);
  const ended = known && before !== after ? await endConnections(guarded, core, service, "signed_in") : [];
  const owner = { organizationId: author.organization.id, serviceId: service.id };
  await writeApp(rows, core.keyring, owner, before === after ? kept : found);
  const recorded = (token_url: string | undefined) => ({ service: service.name, token_url });
  record({ type: "oauth_app", targetId: service.id, before: known && recorded(before), after: recorded(after) });
  return ended;
}
