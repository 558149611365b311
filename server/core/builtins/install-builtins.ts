import { digest } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { stringifyJson } from "@/server/platform/json";
import { toolsOf } from "@/server/providers/builtin/builtin-upstream";
import type { Provider } from "@/server/providers/builtin/define-provider";
import { providers } from "@/server/providers/builtin/providers";
import type { ImportedTools } from "@/server/providers/provider";
import { toStoredDefinitions } from "../catalog/stored-definition";
import { freeToolNames } from "../catalog/tool-names";
import { sealSource } from "../connections/sealed-access";
import type { Core } from "../core";
import { currentService, syncService, unattendedJob, type Job } from "../definitions/sync-service";

// Built-in services are rows like any other, so rules, policies and the history need no second path.

interface Release {
  provider: Provider;
  imported: ImportedTools;
  builtinDigest: string;
}

/** Brings every organization's built-in services, or one's, up to this release. Replicas may race on it. */
export async function installBuiltins(core: Core, organizationId?: string): Promise<void> {
  const releases = [...providers.values()].map((provider): Release => {
    const imported = toolsOf(provider);
    return { provider, imported, builtinDigest: digest(stringifyJson(imported.tools)) };
  });
  const organizations = await core.database.client.organization.findMany({
    where: { id: organizationId },
    select: {
      id: true,
      services: {
        where: { name: { in: [...providers.keys()] } },
        select: { id: true, name: true, builtinDigest: true },
      },
    },
  });
  for (const { id, services } of organizations) {
    const job = unattendedJob(core, id, "install_builtins");
    for (const release of releases) {
      const stored = services.find(({ name }) => name === release.provider.name);
      if (!stored) await add(job, release);
      // With no digest, it is a service that had the name before the built-in one came.
      else if (stored.builtinDigest && stored.builtinDigest !== release.builtinDigest)
        await upgrade(job, stored.id, release);
    }
  }
}

async function add({ core, organizationId, publish }: Job, { provider, imported, builtinDigest }: Release) {
  const { name, displayName } = provider;
  const definitions = await toStoredDefinitions(imported.tools);
  const [id, url] = [newId(), new URL(provider.baseUrl).href];
  await publish(async ({ rows, record }) => {
    if ((await rows.service.count({ where: { name } })) > 0) return;
    await rows.service.create({
      data: {
        ...{ id, organizationId, name, displayName, builtinDigest },
        sealedSource: sealSource(core.keyring, id, { kind: "builtin", provider: name, url, settings: {} }),
        ...{ defaultAccess: "everyone", allowPrivateNetwork: false, isReady: true, acceptsChanges: true },
        warnings: "[]",
      },
    });
    const names = await freeToolNames(rows, name, definitions);
    const owner = { organizationId, serviceId: id };
    await rows.tool.createMany({
      data: definitions.map((tool, index) => ({ ...tool, ...owner, id: newId(), name: names[index] as string })),
    });
    const after = { name, kind: "builtin", url, enabled: true, default_access: "everyone", tools: names };
    record({ type: "service", targetId: id, after });
  });
}

/** As with any service that accepts changes, one that would leave a rule without its field waits for review. */
async function upgrade(job: Job, id: string, { imported, builtinDigest }: Release): Promise<void> {
  try {
    await syncService(job, await currentService(job, id), imported);
    await job.core.tenants.rows(job.organizationId).service.update({ where: { id }, data: { builtinDigest } });
  } catch (error) {
    // Another replica is at it.
    if (!(error instanceof ToolgateError) || error.code !== "CONFLICT") throw error;
  }
}
