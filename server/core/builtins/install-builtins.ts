import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "@/server/platform/crypto/tokens";
import { insertRows } from "@/server/platform/database/insert-rows";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { stringifyJson } from "@/server/platform/json";
import { logger } from "@/server/platform/logger";
import { letCallsFinish } from "@/server/platform/pacing";
import { toolsOf } from "@/server/providers/builtin/builtin-upstream";
import type { Provider } from "@/server/providers/builtin/define-provider";
import { providers } from "@/server/providers/builtin/providers";
import type { ImportedTools } from "@/server/providers/provider";
import type { Changing } from "../audit/change";
import { addressOf } from "../catalog/service-source";
import { toStoredDefinitions, type StoredDefinition } from "../catalog/stored-definition";
import { freeToolNames } from "../catalog/tool-names";
import { sealSource } from "../connections/sealed-access";
import type { Core } from "../core";
import { currentService, syncService, unattendedJob, type Job } from "../definitions/sync-service";
import type { BuiltinSource } from "./builtin-source";

// Built-in services are rows like any other, so rules, policies and the history need no second path.

interface Version {
  imported: ImportedTools;
  builtinDigest: string;
}

interface Release extends Version {
  provider: Provider;
  definitions: StoredDefinition[];
}

const versionOf = (imported: ImportedTools): Version => ({
  imported,
  builtinDigest: digest(stringifyJson(imported.tools)),
});

/** Of a service that an earlier release had. */
const retired = versionOf({ tools: [], warnings: ["This release no longer has this service."] });

async function releaseOf(provider: Provider): Promise<Release> {
  const version = versionOf(toolsOf(provider));
  return { ...version, provider, definitions: await toStoredDefinitions(version.imported.tools) };
}

let loadingReleases: Promise<Release[]> | undefined;

/** Brings every organization's built-in services, or one's, up to this release. Replicas may race on it. */
export async function installBuiltins(core: Core, organizationId?: string): Promise<void> {
  const releases = await (loadingReleases ??= Promise.all([...providers.values()].map(releaseOf)));
  const organizations = await core.database.client.organization.findMany({
    where: { id: organizationId },
    select: { id: true, services: { select: { id: true, name: true, builtinDigest: true } } },
  });
  for (const { id, services } of organizations) {
    const job = unattendedJob(core, id, "install_builtins");
    const absent = releases.filter(({ provider }) => !services.some(({ name }) => name === provider.name));
    for (const release of absent) {
      await job.publish((changing) => add(job, changing, release));
      // Only a new organization's are installed beside calls.
      if (organizationId) await letCallsFinish(0);
    }
    for (const service of services) {
      const version = releases.find(({ provider }) => provider.name === service.name) ?? retired;
      // With no digest it is the organization's own, even under a name that a built-in one has taken since.
      if (service.builtinDigest && service.builtinDigest !== version.builtinDigest)
        await upgrade(job, service.id, version);
    }
  }
}

async function add({ core, organizationId }: Job, { rows, record }: Changing, release: Release): Promise<void> {
  const { provider, definitions, builtinDigest } = release;
  const { name, displayName } = provider;
  if ((await rows.service.count({ where: { name } })) > 0) return;
  const id = newId();
  const source: BuiltinSource = { kind: "builtin", provider: name, url: new URL(provider.baseUrl).href, settings: {} };
  await rows.service.create({
    data: {
      ...{ id, organizationId, name, displayName, builtinDigest },
      sealedSource: sealSource(core.keyring, id, source),
      ...{ defaultAccess: "everyone", allowPrivateNetwork: false, isReady: true, acceptsChanges: true },
      warnings: "[]",
    },
  });
  const names = await freeToolNames(rows, name, definitions);
  const owner = { organizationId, serviceId: id, settings: "{}", updatedAt: new Date() };
  await insertRows(
    rows,
    "Tool",
    definitions.map((tool, index) => ({ ...tool, ...owner, id: newId(), name: names[index] as string })),
  );
  const after = {
    name,
    kind: "builtin",
    url: addressOf(source),
    enabled: true,
    default_access: "everyone",
    tools: names,
  };
  record({ type: "service", targetId: id, after });
}

const [maxAttempts, maxWaitMs] = [8, 500];

/** As with any service that accepts changes, one that would leave a rule without its field waits for review. */
async function upgrade(job: Job, id: string, { imported, builtinDigest }: Version): Promise<void> {
  const rows = job.core.tenants.rows(job.organizationId);
  for (let attempt = 1; (await rows.service.count({ where: { id, builtinDigest } })) === 0; attempt++) {
    try {
      await syncService(job, await currentService(job, id), imported);
      await rows.service.update({ where: { id }, data: { builtinDigest } });
    } catch (error) {
      // Two replicas that are at it can each stop the other.
      if (error instanceof ToolgateError && error.code === "CONFLICT" && attempt < maxAttempts) {
        await sleep(Math.random() * maxWaitMs);
        continue;
      }
      // One organization's trouble must not keep the gateway from all others.
      logger.error({ err: error, serviceId: id }, "A built-in service was not upgraded. The next start tries again.");
      return;
    }
  }
}
