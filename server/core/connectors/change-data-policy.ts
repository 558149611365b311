import type { Keyring } from "@/server/platform/crypto/keyring";
import { newId } from "@/server/platform/ids";
import type { DataPolicy } from "@/server/providers/connectors/connector";
import { editDataPolicy, isWiderDataPolicy, type DataPolicyEdits } from "@/server/providers/connectors/data-policy";
import type { Guarded } from "../access/escalation-guard";
import type { CatalogService } from "../catalog/catalog";
import { requireUnbound } from "../catalog/service-guards";
import { toStoredDefinitions } from "../catalog/stored-definition";
import { freeToolNames } from "../catalog/tool-names";
import { sealSource } from "../connections/sealed-access";
import { checkPolicy, type SystemLink } from "./ask-system";
import type { ConnectorSource } from "./connector-source";
import { toolsOfConnector } from "./import-connector";

/** The same edits, with their names checked against the system. Outside the change, which must not wait for it. */
export async function checkEdits(link: SystemLink, before: DataPolicy, edits: DataPolicyEdits) {
  const { tables, masked_columns } = await checkPolicy(link, editDataPolicy(edits), before);
  return { ...edits, ...(tables && { tables }), ...(masked_columns && { masked_columns }) };
}

/** Rewrites the tools too, which show the row cap and follow `writes`. The caller raises the service's revisions. */
export async function changeDataPolicy(
  guarded: Guarded,
  keyring: Keyring,
  service: CatalogService,
  source: ConnectorSource,
  edits: DataPolicyEdits,
): Promise<{ before: DataPolicy; after: DataPolicy }> {
  const { rows, author } = guarded;
  const { id: serviceId } = service;
  const changed = { ...source, policy: editDataPolicy(edits, source.policy) };
  if (isWiderDataPolicy(changed.policy, source.policy)) requireUnbound(guarded, service, "Widening its access policy");
  await rows.service.update({
    where: { id: serviceId },
    data: { sealedSource: sealSource(keyring, serviceId, changed) },
  });

  const definitionsUnder = async (one: ConnectorSource) => toStoredDefinitions(await toolsOfConnector(one));
  const [had, wanted] = [await definitionsUnder(source), await definitionsUnder(changed)];
  for (const definition of wanted) {
    const { sourceKey } = definition;
    const earlier = had.find((one) => one.sourceKey === sourceKey);
    // A new release's change to a tool may be waiting for review, and must not come in this way.
    const where = { serviceId, sourceKey, inputSchema: earlier?.inputSchema };
    const { count } = await rows.tool.updateMany({ where, data: { ...definition, missingSince: null } });
    if (count > 0 || earlier) continue;
    const [name] = await freeToolNames(rows, service.name, [definition]);
    const organizationId = author.organization.id;
    await rows.tool.create({ data: { ...definition, id: newId(), name: name as string, organizationId, serviceId } });
  }
  // It keeps its row, so that its rules hold again if writes come back.
  const gone = had.map((one) => one.sourceKey).filter((key) => !wanted.some(({ sourceKey }) => sourceKey === key));
  await rows.tool.updateMany({ where: { serviceId, sourceKey: { in: gone } }, data: { missingSince: new Date() } });
  return { before: source.policy, after: changed.policy };
}
