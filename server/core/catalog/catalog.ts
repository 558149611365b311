import { parseJson, type JsonObject } from "@/server/platform/json";
import { compileArgumentCheck, type ArgumentCheck } from "@/server/platform/json-schema/validator";
import type { Security } from "@/server/providers/credential";
import { isRequestTool } from "@/server/providers/http/request-tool";
import type { Effect, ToolDefinition } from "@/server/providers/provider";
import type { GuardedService } from "../access/tool-access";
import type { ConnectionRule } from "../connections/shapes";
import { isConnector } from "../connectors/connector-source";
import type { ToolRow } from "./held-tool";
import { partsOf, type Prepared } from "./prepared";
import type { ServiceLink } from "./service-link";
import type { ServiceKind } from "./service-source";
import type { StoredDefinition } from "./stored-definition";
import type { ToolSettings } from "./tool-settings";

/** One organization's services and tools at one moment, by name and in the order of their names. */
export interface Catalog {
  /** The same from one moment to the next: the key of a cache that is brought up to date, not built again. */
  lineage: object;
  services: ReadonlyMap<string, CatalogService>;
  tools: ReadonlyMap<string, CatalogTool>;
  toolsById: ReadonlyMap<string, CatalogTool>;
}

export interface CatalogService extends GuardedService {
  displayName: string;
  /** Its own. `brandingOf` falls back on the usual one of a known service. */
  description?: string;
  kind: ServiceKind;
  revision: number;
  acceptsChanges: boolean;
  warnings: string[];
  /** Those that are not offered too, since their rules still hold. */
  tools: CatalogTool[];
  /** The shared connection that its `auth` stands for. */
  connection?: { id: string; type: string };
  connectionRule: ConnectionRule;
  security?: Security;
  /** It lists no tools until someone connects. */
  awaitsAuthorization: boolean;
  /** With the credential of `connection`. Calls as a connection go over that one's own link. */
  link: ServiceLink;
}

const noSettings: ToolSettings = Object.freeze({});

/**
 * A tool's approved definition, with its admins' settings laid over it. Most tools of a large catalog are never used,
 * so the heavy parts are prepared on first use.
 */
export class CatalogTool implements ToolDefinition {
  readonly id: string;
  readonly name: string;
  readonly sourceName: string;
  readonly description: string;
  readonly effect: Effect;
  readonly deprecated: boolean;
  readonly settings: ToolSettings;
  /** Its upstream no longer lists it. */
  readonly isMissing: boolean;
  readonly stored: StoredDefinition;
  private readonly sunsetAt: number | undefined;
  private readonly prepared: Prepared = {};

  constructor(
    row: ToolRow,
    readonly service: CatalogService,
  ) {
    const settings = row.settings === "{}" ? noSettings : (JSON.parse(row.settings) as ToolSettings);
    const { sunset_date, deprecation_message } = settings;
    this.id = row.id;
    this.name = row.name;
    this.sourceName = row.sourceName;
    this.description = settings.description ?? row.description;
    this.effect = settings.effect ?? (row.effect as Effect);
    this.deprecated = Boolean(sunset_date ?? deprecation_message ?? settings.deprecated ?? row.deprecated);
    this.settings = settings;
    this.isMissing = row.missingSince !== null;
    this.stored = row;
    this.sunsetAt = sunset_date === undefined ? undefined : Date.parse(sunset_date);
  }

  /** Whether anyone at all can call it. */
  get isOffered(): boolean {
    return !this.isMissing && (this.sunsetAt === undefined || Date.now() < this.sunsetAt);
  }

  /** An admin made it from a call, so no upstream lists it. */
  get isPromoted(): boolean {
    return this.service.kind === "http" && !isRequestTool(this);
  }

  /** It is a connector's write, which needs a confirmation from everyone until the service's policy lifts that. */
  get isGuardedWrite(): boolean {
    const { source } = this.service.link;
    return this.stored.effect === "write" && isConnector(source) && source.policy.writes !== "allowed";
  }

  /** Itself, with the effect of this one call. Throws if its upstream refuses the arguments. */
  admitting(args: JsonObject): CatalogTool {
    const effect = this.service.link.upstream.admit?.(this, args);
    // An admin can have its reads count as writes, but not the reverse: the policy may have widened since.
    if (!effect || effect === this.effect || this.settings.effect === "write") return this;
    return Object.create(this, { effect: { value: effect } }) as CatalogTool;
  }

  get inputSchema(): JsonObject {
    return (partsOf(this.prepared).schema ??= parseJson(this.stored.inputSchema, Infinity) as JsonObject);
  }

  get binding(): unknown {
    return (partsOf(this.prepared).binding ??= parseJson(this.stored.binding, Infinity));
  }

  get checkArguments(): ArgumentCheck {
    return (partsOf(this.prepared).check ??= compileArgumentCheck(this.inputSchema));
  }
}
