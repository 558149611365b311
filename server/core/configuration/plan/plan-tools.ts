import { digest } from "@/server/platform/crypto/tokens";
import { newId } from "@/server/platform/ids";
import { mapInTurns } from "@/server/platform/pacing";
import { piecesOf } from "@/server/platform/pieces";
import { quoted } from "@/server/platform/text";
import { editPolicy } from "@/server/providers/http/access-policy";
import { isRequestTool, requestTool } from "@/server/providers/http/request-tool";
import type { ToolDefinition } from "@/server/providers/provider";
import type { Guarded } from "../../access/escalation-guard";
import type { CatalogService, CatalogTool } from "../../catalog/catalog";
import { withDeclarations } from "../../catalog/declarations";
import { requireMayDropConfirmation, requireUnbound } from "../../catalog/service-guards";
import { definitionOf, toStoredDefinitions, type StoredDefinition } from "../../catalog/stored-definition";
import { isConnector } from "../../connectors/connector-source";
import { toolsOfConnector } from "../../connectors/import-connector";
import { recordedTool } from "../../definitions/accept-changes";
import { loadRisks } from "../../definitions/change-risks";
import { changedParts, onlyDeclaresLate } from "../../definitions/compare-tools";
import { removeTool } from "../../plain-apis/promotion-operations";
import { isUnfilled, placeOf } from "../export/describe-service";
import { describeDefinition, ownsTools } from "../export/describe-tools";
import type { ConfigurationFile } from "../file-schema";
import type { Path } from "../file/faults";
import { Hider, unfilledMark } from "../file/placeholders";
import { bySourceKey, ToolNamer, type Pins } from "./name-tools";
import { rowOf, type Outcome } from "./outcome";
import { fault, isSameJson, type Plan } from "./plan";
import { keyOf, readDefinition } from "./read-definition";
import type { ReadService } from "./read-service";

/** A tool that a service is to have. */
interface Wanted {
  stored: StoredDefinition;
  isMissing: boolean;
  path: Path;
  /** The file alone says what its effect is. */
  isOnTrust?: boolean;
  /** It is under `definitions`, where every field counts. */
  isWritten?: boolean;
}

type Edit = [before: CatalogTool | undefined, after: CatalogTool];

async function listedTools({ service, current, entry, imported }: ReadService): Promise<ToolDefinition[]> {
  const { source } = service.link;
  if (source.kind === "http") return [requestTool(editPolicy(entry.access_policy))];
  if (!current || !isConnector(source)) return imported?.tools ?? [];
  // Those that its new policy brings, so that the same file's rules can name them.
  const present = new Set(current.tools.flatMap((tool) => (tool.isMissing ? [] : tool.sourceName)));
  return (await toolsOfConnector(source)).filter(({ sourceName }) => !present.has(sourceName));
}

/** By source key. What an upstream lists counts before what the file says of it. */
async function wantedTools(plan: Plan, read: ReadService, named: ReadonlySet<string>): Promise<Map<string, Wanted>> {
  const { service, current, entry, definitions, path } = read;
  const isOwned = ownsTools(service.link.source);
  const isWaiting = isUnfilled(placeOf(service.link.source));
  const listed = await listedTools(read);
  const wanted = new Map<string, Wanted>();
  for (const stored of await toStoredDefinitions(listed))
    wanted.set(stored.sourceKey, { stored, isMissing: isWaiting, path });

  const existing = bySourceKey(current?.tools);
  const isListed = current !== undefined || read.isListed === true || isConnector(service.link.source);
  const isUnlisted = isOwned ? entry.spec !== undefined : isListed;
  for (const [index, one] of definitions?.tools.entries() ?? []) {
    const [key, at] = [keyOf(one), [...(definitions?.path ?? []), "tools", index]];
    // A service that is here has approved its own tools. One that it lacks comes only so that its rules have a place.
    const isSettled = current !== undefined && !isOwned && (existing.has(key) || !named.has(one.name));
    if (isSettled || (wanted.has(key) && service.kind !== "http")) continue;
    const stored = await plan.attempt(at, () => readDefinition(plan, one, service, existing.get(key)));
    if (!stored) continue;
    const isMissing = one.missing || isWaiting || isUnlisted || stored.binding.includes(unfilledMark);
    wanted.set(key, {
      stored,
      isMissing,
      path: at,
      isWritten: true,
      isOnTrust: !isOwned && service.kind !== "openapi",
    });
  }
  return wanted;
}

function isUnchanged(before: CatalogTool, { stored, isMissing, isWritten }: Wanted): boolean {
  if (before.isMissing !== isMissing) return false;
  if (isWritten && stored.tags && stored.version !== before.stored.version) return false;
  return changedParts(before.stored, stored).length === 0 || (!isWritten && onlyDeclaresLate(before.stored, stored));
}

async function editsOf(
  plan: Plan,
  read: ReadService,
  wanted: Map<string, Wanted>,
  pins: Pins,
  namer: ToolNamer,
  outcome: Outcome,
) {
  const { service, current } = read;
  const existing = bySourceKey(current?.tools);
  const unnamed = [...wanted].flatMap(([key, { stored }]) =>
    existing.has(key) || pins.has(key) ? [] : stored.sourceName,
  );
  const madeUp = (await namer.makeUp(read, unnamed)).reverse();
  const edits: Edit[] = [];
  for (const [key, one] of wanted) {
    const { stored, isMissing, isOnTrust, path } = one;
    await plan.takeTurns();
    const before = existing.get(key);
    if (before && isUnchanged(before, one)) continue;
    const { id, name, settings } = before ?? {
      id: newId(),
      name: pins.get(key)?.name ?? (madeUp.pop() as string),
      settings: {},
    };
    const whole = { ...(before && definitionOf(before.stored)), ...stored };
    const after = outcome.putTool({ id, name, settings, stored: whole, isMissing }, service);
    if (after.effect === "read" && (before?.effect === "write" || (isOnTrust && !isMissing)))
      await plan.attempt(path, () => requireMayDropConfirmation(plan.snapshot.author, after));
    // The generic tool is written with its access policy.
    if (!(service.kind === "http" && isRequestTool(after) && before?.isMissing === isMissing))
      edits.push([before, after]);
  }
  return edits;
}

const digestOf = ({ stored }: CatalogTool) => digest(JSON.stringify(definitionOf(stored)));

function describe({ secrets }: Plan, tool: CatalogTool) {
  const { input_schema, output_schema, ...rest } = describeDefinition(tool, tool.service, new Hider(secrets.values));
  const [input_schema_digest, output_schema_digest] = [input_schema, output_schema].map(
    (schema) => schema && digest(schema).slice(0, 12),
  );
  return { ...rest, input_schema_digest, output_schema_digest };
}

async function writeDefinitions({ rows, record, author }: Guarded, serviceId: string, edits: Edit[]): Promise<void> {
  const toRow = (tool: CatalogTool) => rowOf(tool, serviceId, author.organization.id);
  for await (const piece of piecesOf(edits)) {
    const sourceKey = { in: piece.map(([, after]) => after.stored.sourceKey) };
    await rows.toolChange.deleteMany({ where: { serviceId, sourceKey } });
    await rows.tool.createMany({ data: piece.flatMap(([before, after]) => (before ? [] : toRow(after))) });
    for (const [before, after] of piece) {
      if (before) await rows.tool.update({ where: { id: after.id }, data: toRow(after), select: { id: true } });
      const [was, is] = [before, after].map((tool) => tool && recordedTool(tool.name, tool.stored));
      record({ type: "tool", targetId: serviceId, before: was, after: is });
    }
  }
  await rows.service.update({ where: { id: serviceId }, data: { revision: { increment: 1 } } });
}

/** For a service that is here already. Answers which of the `omitted` tools go. */
async function planEdits(plan: Plan, path: Path, current: CatalogService, edits: Edit[], omitted: CatalogTool[]) {
  const item = { type: "tool", path, needs: "services:Manage" } as const;
  const risks = edits.some(([before]) => before) ? await loadRisks(plan.context.rows, current) : undefined;
  for (const [before, after] of edits) {
    await plan.attempt(path, () => {
      const [was, is] = [before && describe(plan, before), describe(plan, after)];
      plan.note({
        ...item,
        name: after.name,
        before: was,
        after: { ...is, secrets: isSameJson(was, is) ? "replaced" : undefined },
      });
      plan.unseen.push(digestOf(after));
      const lost = (before && risks?.lostFields(before.id, after.stored)) ?? [];
      if (lost.length > 0)
        throw fault(`\`${after.name}\` would lose ${quoted(lost)}, which a rule guards. Remove that rule first.`);
    });
  }
  const removed = omitted.filter((tool) =>
    plan.note({ ...item, name: tool.name, before: { description: describe(plan, tool).description } }),
  );
  if (edits.length + removed.length === 0) return [];
  await plan.attempt(path, () => requireUnbound(plan.facts, current, "Changing its tools"));
  plan.write("services", (guarded) => writeDefinitions(guarded, current.id, edits));
  for (const tool of removed) plan.write("removals", (guarded) => removeTool(guarded, tool));
  return removed;
}

/** For a service whose tools the file may change. */
async function withWholeTools({ context }: Plan, read: ReadService): Promise<ReadService> {
  const { current, definitions, imported } = read;
  if (!current || !(definitions ?? imported)) return read;
  return { ...read, current: { ...current, tools: await withDeclarations(context.rows, current) } };
}

/** Puts each service, with the tools that it will have, into `outcome`. */
export async function planTools(plan: Plan, file: ConfigurationFile, reads: ReadService[], outcome: Outcome) {
  const namer = new ToolNamer(plan, file);
  const drafts = [];
  for (const given of reads) {
    const read = await withWholeTools(plan, given);
    const wanted = await wantedTools(plan, read, namer.named);
    drafts.push({ read, wanted, pins: await namer.reserve(read, wanted) });
  }
  for (const { read, wanted, pins } of drafts) {
    const { service, current, entry, definitions, path } = read;
    const isOwned = ownsTools(service.link.source);
    const edits = await editsOf(plan, read, wanted, pins, namer, outcome);
    outcome.services.set(service.name, service);
    if (!current) {
      service.tools = edits.map(([, tool]) => tool);
      // An upstream may word its descriptions anew each time that it is asked.
      const marks = await mapInTurns(service.tools, (tool) =>
        isOwned ? digestOf(tool) : `${tool.name} ${tool.effect}`,
      );
      plan.unseen.push(marks.sort());
      continue;
    }
    const isWhole = service.kind === "http" || (isOwned && (definitions ?? entry.spec) !== undefined);
    const omitted = isWhole ? current.tools.filter(({ stored }) => !wanted.has(stored.sourceKey)) : [];
    for (const { name } of await planEdits(plan, path, current, edits, omitted)) outcome.tools.delete(name);
  }
}
