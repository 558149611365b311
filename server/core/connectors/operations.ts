import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { shorten, storableText } from "@/server/platform/text";
import { managesServices, namedService } from "../catalog/service-operations";
import { defineOperation, overwrites, reads } from "../operations/operation";
import { connectionReport, outlineOf, tableRows, testSystem, toTableRow, warnOfStrayMasks } from "./ask-system";
import type { ConnectorSource } from "./connector-source";
import { adminLinkOf, requireConnector } from "./reach-system";
import { tryQuery } from "./try-query";

const testConnector = defineOperation({
  name: "test_connector",
  description: "Test a connector's address, credential and masks. The outcome becomes the service's health.",
  route: "POST /services/{service}/test",
  input: namedService,
  output: connectionReport.extend({ ok: z.boolean(), problem: z.string().optional() }),
  ...managesServices,
  annotations: { ...overwrites, destructiveHint: false, openWorldHint: true },
  async run(context, input) {
    const service = await requireConnector(context, input.service);
    const link = await adminLinkOf(context, service);
    const outcome = await testSystem(link).then(
      async ({ warnings = [], ...report }) => ({
        ...{ ok: true, ...report, problem: undefined },
        warnings: [...warnings, ...(await warnOfStrayMasks(link, (service.link.source as ConnectorSource).policy))],
      }),
      (error: unknown) => {
        if (!(error instanceof ToolgateError)) throw error;
        return { ok: false, problem: shorten(storableText(error.message), 4000) };
      },
    );
    const data = { checkedAt: new Date(), checkError: outcome.problem ?? null };
    await context.rows.service.updateMany({ where: { id: service.id }, data });
    return outcome;
  },
});

const listServiceTables = defineOperation({
  name: "list_service_tables",
  description: "List a database's tables and columns, whatever its access policy, in order to write that policy.",
  route: "GET /services/{service}/tables",
  input: namedService,
  output: z.object({ tables: tableRows }),
  ...managesServices,
  annotations: { ...reads, openWorldHint: true },
  async run(context, input) {
    const service = await requireConnector(context, input.service);
    const outline = await outlineOf(await adminLinkOf(context, service));
    if (!outline) throw new ToolgateError("CONFLICT", `\`${service.name}\` has no tables.`);
    return { tables: outline.map(toTableRow) };
  },
});

export const connectorOperations = [testConnector, listServiceTables, tryQuery];
