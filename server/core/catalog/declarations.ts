import { z } from "zod";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { parseJson, type JsonObject } from "@/server/platform/json";
import { mapInTurns } from "@/server/platform/pacing";
import { leftOutMark } from "@/server/providers/provider";
import { jsonObjectField } from "../operations/fields";
import type { CatalogService, CatalogTool } from "./catalog";
import { declarationColumns, definitionOf, readInPages, type Declarations } from "./stored-definition";

// A tool's tags, version and output schema, which are read from the database whenever they are needed.

export const outputFields = {
  output_schema: jsonObjectField.optional().describe("Of `result`, as its upstream declares it. Nothing checks that."),
  output_schema_truncated: z.literal(true).optional().describe("Each `$comment` says what is left out, and why."),
};

export const declaredFields = {
  tags: z.array(z.string()).optional(),
  version: z.string().optional().describe("Its upstream's, when this definition was read."),
  ...outputFields,
};

export function describeOutput({ outputSchema }: Partial<Declarations>) {
  return {
    output_schema: outputSchema ? (parseJson(outputSchema, Infinity) as JsonObject) : undefined,
    output_schema_truncated: outputSchema?.includes(`"$comment":"${leftOutMark}`) || undefined,
  };
}

export function describeLabels({ tags, version }: Partial<Declarations>) {
  const names = JSON.parse(tags ?? "[]") as string[];
  return { tags: names.length > 0 ? names : undefined, version: version ?? undefined };
}

export const describeDeclared = (stored: Partial<Declarations>) => ({
  ...describeLabels(stored),
  ...describeOutput(stored),
});

export async function readDeclarations(rows: ScopedTransaction, { id }: CatalogTool): Promise<Partial<Declarations>> {
  return (await rows.tool.findUnique({ where: { id }, select: declarationColumns })) ?? {};
}

/** Copies of a service's tools whose `stored` is whole. */
export async function withDeclarations(rows: ScopedTransaction, service: CatalogService): Promise<CatalogTool[]> {
  const select = { sourceKey: true, ...declarationColumns } as const;
  const found = await readInPages(service.id, (page) => rows.tool.findMany({ ...page, select }));
  const byKey = new Map(found.map((row) => [row.sourceKey, row]));
  return mapInTurns(service.tools, (tool) => {
    const stored = { ...definitionOf(tool.stored), ...byKey.get(tool.stored.sourceKey) };
    return Object.create(tool, { stored: { value: stored } }) as CatalogTool;
  });
}
