import { setImmediate as yieldToCalls } from "node:timers/promises";
import { z } from "zod";
import { canonicalJson } from "@/server/platform/canonical-json";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import type { JsonObject } from "@/server/platform/json";
import { findRefusal, type Authority } from "../../access/actions";
import type { Guarded } from "../../access/escalation-guard";
import type { Ended } from "../../connections/end-connections";
import { jsonObjectField } from "../../operations/fields";
import type { OperationContext } from "../../operations/operation";
import { redactError } from "../../redaction/redaction";
import { pathText, type Fault, type Path } from "../file/faults";
import type { Secrets } from "../file/placeholders";
import { configurationLimits } from "../limits";
import type { Snapshot } from "../snapshot";

export const plannedItem = z.object({
  type: z.enum([
    ...(["organization", "service", "credential", "tool", "tool_settings", "management_policy", "group"] as const),
    ...(["person", "agent", "group_member", "service_rule", "tool_rule", "parameter_policy", "consent_rule"] as const),
    "attachment",
  ]),
  name: z.string(),
  subject: z.string().optional().describe("The member, group or organization whose it is."),
});

export const plannedChange = plannedItem.extend({
  action: z.enum(["create", "change", "delete"]),
  before: jsonObjectField.optional().describe("For a change, only what differs. Never a secret."),
  after: jsonObjectField.optional(),
});

type Item = z.output<typeof plannedItem>;

interface Difference extends Item {
  path: Path;
  /** What the single operation asks of its caller. */
  needs: Authority;
  before?: object;
  after?: object;
  /** Something else in the plan ends it, so it goes even without pruning. */
  isBoundToGo?: boolean;
}

/** In this order. The guard against escalation measures the outcome of all but the last. */
export const phases = ["services", "subjects", "rules", "standing", "departures", "removals"] as const;

export const isSameJson = (a: unknown, b: unknown) =>
  a === b || canonicalJson((a ?? null) as JsonObject) === canonicalJson((b ?? null) as JsonObject);

function fieldsOf(side: object, other?: object): JsonObject {
  const theirs = other as JsonObject | undefined;
  const isShown = ([key, value]: [string, unknown]) =>
    value !== undefined && (theirs?.[key] === undefined || !isSameJson(value, theirs[key]));
  return Object.fromEntries(Object.entries(side).filter(isShown));
}

/** Ids that sort in the order in which they are taken. */
export function orderedIds(count: number): () => string {
  const ids = Array.from({ length: count }, newId).sort().reverse();
  return () => ids.pop() as string;
}

export const fault = (message: string) => new ToolgateError("INVALID_ARGUMENTS", message);

/** Thrown where the cause has been reported already. */
export const followsFromAnother = fault("It follows from another fault.");

export class TooManyFaults extends Error {}

const turnMs = 4;

/** What applying a file would do, and the writes that do it. Making one stores nothing. */
export class Plan {
  readonly changes: z.output<typeof plannedChange>[] = [];
  /** What the file leaves out, and stays. */
  readonly kept: Item[] = [];
  readonly warnings = new Set<string>();
  readonly faults: Fault[] = [];
  /** What making it would take, and was not done for want of a yes. */
  readonly questions: string[] = [];
  /** What is part of the plan and is not shown, such as a new secret. */
  readonly unseen: unknown[] = [];
  /** New members and groups, which the guard against escalation can't know of. */
  readonly newSubjectIds: string[] = [];
  readonly writes = new Map(phases.map((phase) => [phase, [] as ((guarded: Guarded) => Promise<unknown>)[]]));
  /** For once it has committed. */
  readonly followUps: (() => Promise<unknown>)[] = [];
  readonly endedConnections: Ended[] = [];
  private readonly refusals = new Map<Authority, ToolgateError | undefined>();
  private turnEnd = 0;

  constructor(
    readonly context: OperationContext,
    readonly snapshot: Snapshot,
    readonly secrets: Secrets,
    readonly prunes: boolean,
    readonly asksFirst: boolean,
  ) {}

  /** For the guards that only read. */
  get facts(): Guarded {
    const { author, catalog } = this.snapshot;
    return { author, catalog, rows: this.context.rows, record: () => undefined };
  }

  /** Notes how one thing differs, if it does. Answers whether it is to be written. */
  note({ path, needs, before, after, isBoundToGo, ...item }: Difference): boolean {
    const [was, is] = [before && fieldsOf(before, after), after && fieldsOf(after, before)];
    if (!was === !is && Object.keys({ ...was, ...is }).length === 0) return false;
    if (!after && !this.prunes && !isBoundToGo) {
      this.kept.push(item);
      return false;
    }
    this.changes.push({ action: !was ? "create" : is ? "change" : "delete", ...item, before: was, after: is });
    return this.may(needs, path);
  }

  /** An action that is lacking is reported once, where it is first needed. */
  may(authority: Authority, path: Path): boolean {
    if (this.refusals.has(authority)) return !this.refusals.get(authority);
    const refusal = findRefusal(this.snapshot.author, { scope: "admin", action: authority });
    this.refusals.set(authority, refusal);
    if (refusal) this.refuse(path, refusal);
    return !refusal;
  }

  write(phase: (typeof phases)[number], write: (guarded: Guarded) => Promise<unknown>): void {
    this.writes.get(phase)?.push(write);
  }

  /** Takes what `work` refuses as a fault at `path`, and goes on, so that all of a file's faults are found at once. */
  async attempt<T>(path: Path, work: () => T | Promise<T>): Promise<T | undefined> {
    await this.takeTurns();
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof ToolgateError)) throw error;
      this.refuse(path, error);
      return undefined;
    }
  }

  async takeTurns(): Promise<void> {
    if (performance.now() < this.turnEnd) return;
    await yieldToCalls();
    this.turnEnd = performance.now() + turnMs;
  }

  refuse(path: Path, error: ToolgateError): void {
    if (error === followsFromAnother) return;
    const { code, message } = redactError(error, this.secrets.values);
    if (this.faults.push({ path: pathText(path), code, message }) > configurationLimits.faults)
      throw new TooManyFaults();
  }
}
