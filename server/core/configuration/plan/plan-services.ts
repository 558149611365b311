import pLimit from "p-limit";
import { asEdits } from "@/server/providers/connectors/data-policy";
import { editPolicy } from "@/server/providers/http/access-policy";
import type { Guarded } from "../../access/escalation-guard";
import type { CatalogService } from "../../catalog/catalog";
import type { ImportedService } from "../../catalog/import-service";
import { purgeService } from "../../catalog/remove-service";
import { requireUnbound } from "../../catalog/service-guards";
import { checkServiceAuth, editService, prepareRemoval } from "../../catalog/service-operations";
import { originOf } from "../../catalog/service-source";
import { requireFittingRule, writeConnectionRule, writeSharing } from "../../connections/admin-operations";
import { syncIfAwaiting } from "../../connections/after-connect";
import { toSaved, withGrants } from "../../connections/connection-view";
import { requireReachableService } from "../../connections/reach";
import type { Audience } from "../../connections/shapes";
import { warnOfStrayMasks } from "../../connectors/ask-system";
import { isConnector } from "../../connectors/connector-source";
import { jobOf, runJob } from "../../definitions/admin-job";
import { currentService, syncService } from "../../definitions/sync-service";
import {
  authOf,
  describeAudience,
  describeService,
  hideAuth,
  isUnfilled,
  placeOf,
  type Place,
} from "../export/describe-service";
import { serviceEntry } from "../export/export-file";
import { serviceDefaults, type ConfigurationFile, type ServiceEntry } from "../file-schema";
import { Hider } from "../file/placeholders";
import { configurationLimits } from "../limits";
import { Outcome } from "./outcome";
import { isSameJson, type Plan } from "./plan";
import { planToolSettings } from "./plan-tool-settings";
import { planTools } from "./plan-tools";
import { readService, type ReadService, type ServiceRequest } from "./read-service";

/** A service to stage before the plan's transaction, and to show in it. */
export interface NewService {
  service: CatalogService;
  refreshMinutes: number | null;
  imported: ImportedService;
}

const refreshMinutesOf = ({ entry, service }: ReadService) =>
  entry.refresh_minutes === undefined
    ? serviceDefaults(service.kind === "builtin").refresh_minutes
    : entry.refresh_minutes;

const staysAtOrigin = ({ current, service }: ReadService) =>
  current !== undefined && originOf(current.link.source) === originOf(service.link.source);

const unfilledNotice =
  "A secret of its address or program was not given. Its tools can't be called until a file is applied with that.";

async function setAudience(guarded: Guarded, { id, name }: CatalogService, audience: Audience): Promise<void> {
  const row = await guarded.rows.connection.findFirst({
    where: { serviceId: id, isServiceAuth: true },
    include: withGrants,
  });
  const saved = row && toSaved(row);
  if (saved) await writeSharing(guarded, name, saved, audience, [...saved.grantedIds]);
}

function planSettings(plan: Plan, read: ReadService): void {
  const { current, service, entry, move, path } = read;
  const { context, snapshot } = plan;
  const { name, link, connectionRule } = service;
  const policy = editPolicy(entry.access_policy);
  if (link.source.kind === "http") service.link = { ...link, source: { ...link.source, policy } };
  const edits = isConnector(link.source) ? asEdits(link.source.policy) : policy;
  const [minutes, storedMinutes] = [refreshMinutesOf(read), snapshot.refreshMinutes.get(service.id)];
  const describe = (one: CatalogService, refreshMinutes?: number | null) =>
    describeService(one, refreshMinutes, new Hider(plan.secrets.values));
  const [before, after] = [current && describe(current, storedMinutes), describe(service, minutes)];
  const place = placeOf(link.source);
  const warnings = (move?.listing ?? read.imported)?.warnings ?? [];
  if (isUnfilled(place)) warnings.push(unfilledNotice);
  for (const warning of [...(move?.warnings ?? []), ...warnings]) plan.warnings.add(`\`${name}\`: ${warning}`);
  if (move || !current) plan.unseen.push(place);
  // What differs in a field that is shown the same is hidden in it.
  const hasNewSecrets =
    current &&
    move &&
    Object.entries(placeOf(current.link.source)).some(([key, stored]) => {
      const field = key as keyof Place;
      return !isSameJson(stored, place[field]) && isSameJson(before?.[field], after[field]);
    });
  const more = {
    secrets: hasNewSecrets ? "replaced" : undefined,
    tool_count: current ? undefined : service.tools.length,
  };
  if (!plan.note({ type: "service", name, path, needs: "services:Manage", before, after: { ...after, ...more } }))
    return;

  if (connectionRule !== (current?.connectionRule ?? "either") && plan.may("connections:Manage", path)) {
    if (current) requireReachableService(snapshot.catalog, snapshot.author, name);
    requireFittingRule(service, connectionRule);
    plan.write("services", (guarded) => writeConnectionRule(guarded, service, connectionRule));
  }
  if (!current) return;

  if (move) planMove(plan, read, move);
  const edit = {
    ...{ display_name: service.displayName, enabled: service.enabled, default_access: service.defaultAccess },
    description: service.description ?? null,
    accept_changes: service.acceptsChanges,
    refresh_minutes: minutes === storedMinutes ? undefined : minutes,
    access_policy: isSameJson(before?.access_policy, after.access_policy) ? undefined : edits,
  };
  plan.write("services", (guarded) => editService(guarded, context.core.keyring, current, edit));
}

/** As with a re-import, tools that differ at the new place wait for review. */
function planMove(plan: Plan, read: ReadService, { write, listing, isUnread }: NonNullable<ReadService["move"]>): void {
  const { id, name, kind } = read.service;
  if (!staysAtOrigin(read))
    plan.warnings.add(`\`${name}\` moves to another origin, which ends all of its connections.`);
  plan.write("services", async (guarded) => {
    plan.endedConnections.push(...(await write(guarded)));
    await guarded.rows.service.update({ where: { id }, data: { warnings: JSON.stringify(listing.warnings) } });
  });
  if (!isUnread && kind !== "http")
    plan.followUps.push(() => runJob(plan.context, name, (job, service) => syncService(job, service, listing)));
}

/** A connector that came without its credential has had no check of its policy's names. */
async function checkMasks({ context }: Plan, id: string): Promise<string[]> {
  const { link } = await currentService(jobOf(context), id);
  return isConnector(link.source) ? warnOfStrayMasks(link, link.source.policy) : [];
}

function planCredential(plan: Plan, read: ReadService): void {
  const { current, service, entry, auth, move } = read;
  const { context, snapshot } = plan;
  const { name } = service;
  const stored = authOf(current?.link.credential);
  const storedAudience = snapshot.authAudiences.get(service.id);
  const usualAudience = serviceDefaults(service.kind === "builtin").auth_audience;
  const audience = entry.auth_audience ?? usualAudience;
  const isNew = !staysAtOrigin(read) || !isSameJson(auth, stored);
  const describe = (one: typeof auth, its?: Audience) =>
    one && { ...hideAuth(one, name, new Hider(plan.secrets.values)), audience: describeAudience(service, its) };
  const path = [...read.path, "auth"];
  const isWritten = plan.note({
    ...{ type: "credential", name, path, needs: "services:Manage", isBoundToGo: !staysAtOrigin(read) },
    before: describe(stored, storedAudience),
    after: auth && { ...describe(auth, audience), secrets: stored && isNew ? "replaced" : undefined },
  });
  if (!isWritten) return;
  plan.unseen.push(auth);
  if (current) requireReachableService(snapshot.catalog, snapshot.author, name);

  // A new service, and one that moves, gets its credential with its address.
  if (current && isNew && !(move && (auth ?? !staysAtOrigin(read)))) {
    const connectionRule = service.connectionRule === "personal" ? current.connectionRule : service.connectionRule;
    const credential = auth
      ? checkServiceAuth(snapshot.author, snapshot.catalog, { ...current, connectionRule }, auth)
      : null;
    plan.write("services", (guarded) => editService(guarded, context.core.keyring, current, { credential }));
    if (auth)
      plan.followUps.push(async () => {
        const failure = await syncIfAwaiting(context, current);
        for (const warning of [...(failure ? [failure] : []), ...(await checkMasks(plan, current.id))])
          plan.warnings.add(`\`${name}\`: ${warning}`);
      });
  }
  if (auth && audience !== (storedAudience ?? usualAudience) && plan.may("connections:Manage", path))
    plan.write("services", (guarded) => setAudience(guarded, service, audience));
}

/** Answers the built-in services that go back to how they came, since those can't be deleted. */
async function planOmitted(plan: Plan, listed: ServiceEntry[], outcome: Outcome): Promise<ServiceEntry[]> {
  const { context, snapshot } = plan;
  const path = ["services"];
  const resets: ServiceEntry[] = [];
  for (const service of snapshot.catalog.services.values()) {
    const { id, name } = service;
    if (listed.some((entry) => entry.name === name)) continue;
    if (service.kind === "builtin") {
      if (!(await serviceEntry(service, snapshot, new Hider()))) continue;
      if (plan.prunes)
        resets.push({ name, allow_private_network: false, connection_rule: "either", enabled: true, tools: [] });
      else plan.kept.push({ type: "service", name });
      continue;
    }
    const before = {
      ...describeService(service, snapshot.refreshMinutes.get(id), new Hider()),
      tool_count: service.tools.length,
    };
    if (!plan.note({ type: "service", name, path, needs: "services:Manage", before })) continue;
    outcome.removeService(service);
    await plan.attempt(path, async () => {
      requireUnbound(plan.facts, service, "Deleting it");
      const remove = await prepareRemoval(context, service);
      plan.write("removals", async (guarded) => plan.endedConnections.push(...(await remove(guarded))));
      plan.followUps.push(() => purgeService(context.core.tenants, context.caller.organization.id, id));
    });
  }
  return resets;
}

export async function planServices(plan: Plan, file: ConfigurationFile) {
  const outcome = new Outcome(plan.snapshot.catalog, plan.snapshot.author);
  const listed = file.services ?? [];
  const resets = file.services ? await planOmitted(plan, listed, outcome) : [];
  const requests: ServiceRequest[] = [
    ...listed.map((entry, index) => ({ entry, path: ["services", index] })),
    ...resets.map((entry) => ({ entry, path: ["services"] })),
  ];
  for (const [index, definitions] of file.definitions.entries()) {
    const request = requests.find(({ entry }) => entry.name === definitions.service);
    if (request) request.definitions = { ...definitions, path: ["definitions", index] };
    else plan.warnings.add(`\`services\` has no \`${definitions.service}\`, so its definitions are not used.`);
  }

  const attempts = await pLimit(configurationLimits.importsAtOnce).map(requests, (request) =>
    plan.attempt(request.path, () => readService(plan, request)),
  );
  for (const [index, { entry }] of requests.entries()) if (!attempts[index]) outcome.unreadServices.push(entry.name);
  const reads = attempts.filter((read) => read !== undefined);
  const firstToolChange = plan.changes.length;
  await planTools(plan, file, reads, outcome);
  for (const read of reads) await planToolSettings(plan, read, outcome);
  // A service is shown before its tools, but is planned after them, for their number.
  const toolChanges = plan.changes.splice(firstToolChange);
  const added: NewService[] = [];
  for (const read of reads) {
    await plan.attempt(read.path, () => {
      planSettings(plan, read);
      planCredential(plan, read);
    });
    const { current, service, imported } = read;
    if (!current && imported) added.push({ service, imported, refreshMinutes: refreshMinutesOf(read) });
  }
  for (const change of toolChanges) plan.changes.push(change);
  return { outcome, added };
}
