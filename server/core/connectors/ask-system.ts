import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import type { Connector, DataPolicy, TableOutline } from "@/server/providers/connectors/connector";
import { fitToOutline, namesMore } from "@/server/providers/connectors/data-policy";
import { outlineAction, testAction, unlistedTool } from "@/server/providers/connectors/definitions";
import { connectorLimits } from "@/server/providers/connectors/limits";
import type { Upstream } from "@/server/providers/provider";
import { redactError, redactSecrets } from "../redaction/redaction";

// What the gateway itself asks of a connector's system. These go as calls, so that a network agent can carry them.

export interface SystemLink {
  upstream: Pick<Upstream, "call">;
  readonly secrets: string[];
}

export const connectionReport = z.object({
  version: z.string().optional(),
  connected_as: z.string().optional(),
  warnings: z.array(z.string()).optional(),
});

export const tableRows = z.array(
  z.object({
    name: z.string(),
    kind: z.enum(["table", "view"]),
    columns: z.array(z.object({ name: z.string(), type: z.string() })),
  }),
);

export const toTableRow = ({ name, kind, columns }: TableOutline) => ({
  name,
  kind,
  columns: columns.map(({ name, type }) => ({ name, type })),
});

async function ask(link: SystemLink, action: string, seconds: number) {
  try {
    return (await link.upstream.call(unlistedTool(action), {}, deadlineIn(seconds))).result;
  } catch (error) {
    throw error instanceof ToolgateError ? redactError(error, link.secrets) : error;
  }
}

export async function testSystem(link: SystemLink): ReturnType<Connector["test"]> {
  const result = await ask(link, testAction, connectorLimits.usualSeconds);
  return connectionReport.parse(redactSecrets(result, link.secrets).value);
}

/** Null for a system that has no tables. */
export async function outlineOf(link: SystemLink): Promise<TableOutline[] | null> {
  return (await ask(link, outlineAction, connectorLimits.mostSeconds)) as TableOutline[] | null;
}

/** Asks the system only if there is a new name to check, so a policy can be narrowed while it is down. */
export async function checkPolicy(link: SystemLink, policy: DataPolicy, before?: DataPolicy): Promise<DataPolicy> {
  const outline = namesMore(policy, before) ? await outlineOf(link) : null;
  return outline ? fitToOutline(policy, outline, before) : policy;
}

/** For a policy that was stored unchecked, or whose system has changed since. */
export async function warnOfStrayMasks(link: SystemLink, { masked_columns }: DataPolicy): Promise<string[]> {
  try {
    await checkPolicy(link, { masked_columns });
    return [];
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    return [`A mask may not hold. ${error.message}`];
  }
}
