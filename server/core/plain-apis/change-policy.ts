import type { Keyring } from "@/server/platform/crypto/keyring";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { editPolicy, isWider, type AccessPolicy } from "@/server/providers/http/access-policy";
import { requestTool } from "@/server/providers/http/request-tool";
import type { Guarded } from "../access/escalation-guard";
import type { CatalogService } from "../catalog/catalog";
import { requireUnbound } from "../catalog/service-guards";
import { toStoredDefinitions } from "../catalog/stored-definition";
import { openSource, sealSource } from "../connections/sealed-access";

/** Rewrites the generic tool with the policy that it shows. The caller raises the service's revisions. */
export async function changePolicy(
  guarded: Guarded,
  keyring: Keyring,
  service: CatalogService,
  edits: Partial<AccessPolicy>,
): Promise<{ before: AccessPolicy; after: AccessPolicy }> {
  const { rows } = guarded;
  const { id } = service;
  const source = openSource(keyring, await rows.service.findUniqueOrThrow({ where: { id } }));
  if (source.kind !== "http") throw invalidArgument("access_policy", 'is only for the kind "http"');
  const policy = editPolicy(edits, source.policy);
  if (isWider(policy, source.policy)) requireUnbound(guarded, service, "Widening its access policy");
  await rows.service.update({ where: { id }, data: { sealedSource: sealSource(keyring, id, { ...source, policy }) } });
  for (const data of await toStoredDefinitions([requestTool(policy)]))
    await rows.tool.updateMany({ where: { serviceId: id, sourceKey: data.sourceKey }, data });
  return { before: source.policy, after: policy };
}
