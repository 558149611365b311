import { invalidArgument } from "@/server/platform/invalid-arguments";
import { editDataPolicy } from "@/server/providers/connectors/data-policy";
import { offeredTools } from "@/server/providers/connectors/definitions";
import { connectorKinds, type ConnectorKind } from "@/server/providers/connectors/kinds";
import { loadConnector } from "@/server/providers/connectors/load-connector";
import { accessAt, openLink, type ServiceAccess } from "../catalog/service-link";
import type { SourceInput } from "../catalog/source-fields";
import { checkPolicy, outlineOf, testSystem } from "./ask-system";
import { isConnector, keptAddress, requireAuthType, type ConnectorSource } from "./connector-source";

function sourceOf(kind: ConnectorKind, input: SourceInput, before?: ConnectorSource): ConnectorSource {
  const pasted = input.url ?? before?.url;
  if (!pasted) throw invalidArgument("url", `is required: an address such as ${connectorKinds[kind].example}`);
  const { ca_certificate: caCertificate = before?.caCertificate } = input;
  const policy = editDataPolicy(input.access_policy, before?.policy);
  return {
    kind,
    url: keptAddress(kind, pasted),
    policy,
    caCertificate: caCertificate ?? undefined,
  };
}

export async function toolsOfConnector({ kind, policy }: Pick<ConnectorSource, "kind" | "policy">) {
  return offeredTools(kind, await loadConnector(kind), policy);
}

/** Proves the address, the credential and the policy's names against the system itself. */
export async function importConnector(kind: ConnectorKind, input: SourceInput, current?: ServiceAccess) {
  if (input.auth) requireAuthType(kind, input.auth.type);
  const before = current && isConnector(current.source) ? current.source : undefined;
  const source = sourceOf(kind, input, before);
  const access = { ...accessAt(source, input, current), source };
  const imported = {
    ...access,
    title: connectorKinds[kind].title,
    tools: await toolsOfConnector(source),
    warnings: [],
  };
  if (input.isUnread) return imported;

  const link = openLink(access);
  try {
    const { warnings = [], ...system } = await testSystem(link);
    // Another address may lead to other tables.
    const policy = await checkPolicy(link, source.policy, source.url === before?.url ? before.policy : undefined);
    const tables = input.dry_run ? await outlineOf(link) : null;
    return { ...imported, source: { ...source, policy }, warnings, system, tables: tables ?? undefined };
  } finally {
    await link.upstream.close?.();
  }
}
