import type { Tool } from "@/server/platform/database/generated/sqlite/client";
import { parseJson, type JsonObject } from "@/server/platform/json";
import { compileArgumentCheck, type ArgumentCheck } from "@/server/platform/json-schema/validator";
import type { Effect, ToolDefinition, Upstream } from "@/server/providers/provider";
import type { GuardedService } from "../access/tool-access";

export const serviceKinds = ["mcp", "openapi"] as const;
export type ServiceKind = (typeof serviceKinds)[number];

/** One organization's services and tools at one moment, by name and in the order of their names. */
export interface Catalog {
  services: ReadonlyMap<string, CatalogService>;
  tools: ReadonlyMap<string, CatalogTool>;
  toolsById: ReadonlyMap<string, CatalogTool>;
}

export interface CatalogService extends GuardedService {
  displayName: string;
  kind: ServiceKind;
  url: URL;
  allowPrivateNetwork: boolean;
  warnings: string[];
  createdAt: Date;
  tools: CatalogTool[];
  connection?: { id: string; type: string };
  /** What must never come back in a result or a record. */
  secrets: string[];
  upstream: Upstream;
}

/** Most tools of a large catalog are never used, so the heavy parts are prepared on first use. */
export class CatalogTool implements ToolDefinition {
  readonly id: string;
  readonly name: string;
  readonly sourceName: string;
  readonly description: string;
  readonly effect: Effect;
  private parsedSchema: JsonObject | undefined;
  private parsedBinding: unknown;
  private compiledCheck: ArgumentCheck | undefined;

  constructor(
    private readonly row: Tool,
    readonly service: CatalogService,
  ) {
    this.id = row.id;
    this.name = row.name;
    this.sourceName = row.sourceName;
    this.description = row.description;
    this.effect = row.effect as Effect;
  }

  get inputSchema(): JsonObject {
    return (this.parsedSchema ??= parseJson(this.row.inputSchema, Infinity) as JsonObject);
  }

  get binding(): unknown {
    return (this.parsedBinding ??= parseJson(this.row.binding, Infinity));
  }

  get checkArguments(): ArgumentCheck {
    return (this.compiledCheck ??= compileArgumentCheck(this.inputSchema));
  }
}
