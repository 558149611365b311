import { ToolgateError } from "@/server/platform/errors";
import { discoverAuthorization } from "@/server/providers/oauth/discovery";
import type { Changing } from "../audit/change";
import type { CatalogService } from "../catalog/catalog";
import { changedMeanwhile } from "../definitions/pending-changes";
import type { Job } from "../definitions/sync-service";
import { originAt, sharesMark, type Place } from "./addresses";
import { endConnections, revokeInBackground, type Ended } from "./end-connections";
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

/** Whether tokens would now come from elsewhere. Another issuer names other places to send them and the app's secret. */
function leadsElsewhere({ link: { source } }: CatalogService, known: OauthApp, { discovered }: OauthApp): boolean {
  const [before, after] = [settingsOf(source, known), settingsOf(source, { ...known, discovered })];
  const isOtherIssuer = before.issuer && after.issuer && before.issuer.issuer !== after.issuer.issuer;
  return before.tokenUrl !== after.tokenUrl || isOtherIssuer === true;
}

/** What an MCP server says now of signing in, if it has said it before. */
export async function rediscover(
  { core, organizationId }: Job,
  service: CatalogService,
  given: { url?: string; allow_private_network?: boolean } = {},
): Promise<{ found?: OauthApp; isMoved?: boolean; warnings: string[] }> {
  const { source, allowPrivateNetwork } = service.link;
  const known = await readApp(core.tenants.rows(organizationId), core.keyring, service.id);
  if (source.kind !== "mcp" || !known?.discovered) return { warnings: [] };
  const { url = source.url, allow_private_network: mark } = given;
  if (originAt(url) !== originAt(source.url)) return { warnings: [] };
  try {
    const found = await discoverApp(
      { url, allowPrivateNetwork: mark ?? allowPrivateNetwork, isVouched: mark === true },
      known,
    );
    const isNews = JSON.stringify(known.discovered) !== JSON.stringify(found?.discovered);
    return found && isNews ? { found, isMoved: leadsElsewhere(service, known, found), warnings: [] } : { warnings: [] };
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    return { warnings: [`How to sign in could not be read again, so it stays as it was. ${error.message}`] };
  }
}

/** Stores what was found. Another token endpoint or issuer ends the sign-ins, the client and the mark that were for the old one. */
export async function storeDiscovered(
  changing: Changing,
  { core, organizationId }: Pick<Job, "core" | "organizationId">,
  service: CatalogService,
  found: OauthApp,
): Promise<Ended[]> {
  const { rows, record } = changing;
  const known = await readApp(rows, core.keyring, service.id);
  if (JSON.stringify(known?.discovered) === JSON.stringify(found.discovered)) return [];
  const isMoved = known && leadsElsewhere(service, known, found);
  const ended = isMoved ? await endConnections(changing, core, service, "signed_in") : [];
  const app = known && !isMoved ? { ...known, discovered: found.discovered } : found;
  await writeApp(rows, core.keyring, { organizationId, serviceId: service.id }, app);
  const recorded = (one: OauthApp) => {
    const { tokenUrl, issuer } = settingsOf(service.link.source, one);
    return { service: service.name, token_url: tokenUrl, issuer: issuer?.issuer };
  };
  record({ type: "oauth_app", targetId: service.id, before: known && recorded(known), after: recorded(app) });
  return ended;
}

/** The first step of a refresh. */
export async function followMetadata(job: Job, service: CatalogService) {
  const { found, warnings } = await rediscover(job, service);
  if (!found) return { ended: [], warnings };
  const ended = await job.publish(async (changing) => {
    await requireUnedited(changing, service);
    return storeDiscovered(changing, job, service, found);
  });
  revokeInBackground(job.core, ended);
  return { ended, warnings };
}

/** What was found at one address must not be stored for another. */
export async function requireUnedited({ rows }: Changing, { id, revision }: CatalogService): Promise<void> {
  if ((await rows.service.count({ where: { id, revision } })) === 0) throw changedMeanwhile();
}
