import type { z } from "zod";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import type { ErrorBody, ToolgateError } from "@/server/platform/errors";
import type { CancelSignal } from "@/server/platform/outbound/cancellation";
import type { TraceContext } from "@/server/platform/outbound/exchange";
import type { Requirement } from "../access/actions";
import type { OnProgress } from "@/server/providers/provider";
import type { Guarded, Reach } from "../access/escalation-guard";
import type { Prompting } from "../consent/prompting";
import type { Core } from "../core";
import type { RunStep } from "../execution/run-step";
import type { Caller } from "../identity/caller";
import type { Feature } from "../plans/plans";
import type { Visit } from "../telemetry/telemetry";
import type { Topic } from "../tenancy/tenants";

export const toolGroups = [
  "core",
  "skills",
  "context",
  "permissions",
  "analytics",
  "workflows",
  "wallet",
  "feedback",
] as const;
type ToolGroup = (typeof toolGroups)[number];

/** Where a request came from. */
export interface Origin {
  channel: "mcp" | "rest" | "dashboard" | "schedule";
  client?: string;
  sourceAddress?: string;
  sessionToken?: string;
  /** Aborts when the caller hangs up, or where the protocol has one, sends a cancellation. */
  signal?: CancelSignal;
  /** For a caller that asked to hear of progress. */
  onProgress?: OnProgress;
  /** Shared by the calls of one batch. */
  batchId?: string;
  /** What the client's list has before the names of the gateway's tools. */
  toolPrefix?: string;
  /** For a client that asks its user to confirm, without the model. */
  prompting?: Prompting;
  /** For a call that a workflow run makes. */
  step?: RunStep;
  /** The caller's own span, as it was sent. */
  traceParent?: TraceContext;
  visit?: Visit;
}

export interface OperationContext {
  core: Core;
  caller: Caller;
  origin: Origin;
  /** The call's own record, if it is logged. */
  trace?: { restart(): void };
  /** The caller's organization's rows, for reading. */
  rows: ScopedClient;
  /** One transaction holds the change and its records. `topics` are the caches that it makes stale. */
  change<T>(topics: Topic[], write: (guarded: Guarded) => Promise<T>): Promise<T>;
  /**
   * For a change that can alter rights. It is undone if it leaves anyone within its reach with more than its author has.
   */
  changeRights<T>(
    reach: Reach | ((guarded: Guarded) => Reach | Promise<Reach>),
    write: (guarded: Guarded) => Promise<T>,
    topics?: Topic[],
  ): Promise<T>;
}

interface Annotations {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint: boolean;
  openWorldHint: boolean;
}

export const reads = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
} as const;
export const adds = { ...reads, readOnlyHint: false, idempotentHint: false } as const;
export const overwrites = { ...reads, readOnlyHint: false, destructiveHint: true } as const;

export interface Operation<
  Name extends string = string,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
  ReadOnly extends boolean = boolean,
> extends Requirement {
  name: Name;
  /** Tells a model what it does, and when to pick another tool. */
  description: string;
  /** Makes it an MCP tool, whose calls by a key are logged. */
  group?: ToolGroup;
  /** Its place under `/api/v1`. With none, only a signed-in person can call it, in the dashboard. */
  route?: `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /${string}`;
  /** A second path that REST also answers with that method. The OpenAPI document lists only `route`. */
  aliasPath?: `/${string}`;
  input: Input;
  output: Output;
  annotations: Annotations & { readOnlyHint: ReadOnly };
  /** The media types of a body that arrives whole as the input `file`. The rest of the input is in the address. */
  takesFile?: readonly string[];
  /** The media types of the `Download` that it answers. */
  givesFile?: readonly string[];
  /** Only the plans that have this feature may run it. */
  feature?: Feature;
  /** A key's calls are logged, and a success counts against the plan. */
  billable?: boolean;
  /**
   * For an operation that logs the tools that it runs, in place of itself. This logs a request that never got as far
   * as `run`, and answers more fields for the failure's body.
   */
  logRefusal?: (context: OperationContext, input: unknown, error: ToolgateError) => Promise<object>;
  /** What the log keeps of an input that is private to its caller. */
  loggedInput?: (input: unknown) => unknown;
  /** It does nothing but run tools, so a pause is left to refuse each call, under that tool's name. */
  runsTools?: true;
  /** An input that is null counts as left out. */
  takesNulls?: true;
  /** For a request that may carry an API description or a file. */
  maxRequestBytes?: number;
  /** The `error` in its answer is that of the thing it describes, so the operation has not failed. */
  describesFailures?: true;
  /** What a failure's body holds beside `error`. */
  failureFields?: (error: ErrorBody) => object;
  run(context: OperationContext, input: z.output<Input>): Promise<z.output<Output>>;
}

export function defineOperation<
  Name extends string,
  Input extends z.ZodObject,
  Output extends z.ZodType,
  ReadOnly extends boolean,
>(operation: Operation<Name, Input, Output, ReadOnly>): Operation<Name, Input, Output, ReadOnly> {
  return operation;
}
