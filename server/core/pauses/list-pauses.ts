import { z } from "zod";
import type { Pause } from "@/server/platform/database/generated/sqlite/client";
import { decideAction } from "../access/actions";
import type { Caller } from "../identity/caller";
import { notRemoved } from "../identity/load-callers";
import { idField, lineField, pageFields, pageOf, pageSummary, summarizePage } from "../operations/fields";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { pausesOf, pauseTypes, type PauseType } from "./pauses";
import { decideStanding, isAtLeast, isHeldBy } from "./standing";
import { loadTargets, type Target } from "./targets";

const targetShape = z.object({
  type: z.enum(pauseTypes),
  target_id: z.string().describe("Its key_id, user_id or connection_id."),
  name: z.string(),
  detail: z.string().nullable().describe("A key's last characters, or a connection's account."),
  holder_name: z.string().nullable(),
  pause: z.object({ reason: z.string().nullable(), paused_by: z.string(), paused_at: z.string() }).nullable(),
  may_change: z.boolean().describe("Whether you may resume it, or if it is not paused, pause it."),
});

function describeTarget(caller: Caller, target: Target, pause: Pause | undefined): z.output<typeof targetShape> {
  const standing = decideStanding(caller, target);
  return {
    type: target.type,
    target_id: target.id,
    name: target.name,
    detail: target.detail,
    holder_name: target.holder?.name ?? null,
    pause: pause
      ? { reason: pause.reason, paused_by: pause.pausedByName, paused_at: pause.createdAt.toISOString() }
      : null,
    may_change: standing !== undefined && (!pause || isAtLeast(standing, pause.standing)),
  };
}

const managesPauses = (caller: Caller) => decideAction(caller, "pauses:Manage").allowed;

export const listPauses = defineOperation({
  name: "list_pauses",
  description:
    "List what is paused: the organization's writes first, then the newest. " +
    "Without pauses:Manage, only those and what is your own.",
  route: "GET /pauses",
  input: z.strictObject({
    target: idField.optional().describe("Only this key, agent or connection."),
    ...pageFields(50, 200),
  }),
  output: z.object({ pauses: z.array(targetShape), ...pageSummary }),
  scope: "admin",
  action: null,
  annotations: reads,
  async run({ core, caller, rows }, input) {
    const pauses = await pausesOf(core.tenants, caller.organization.id);
    const asked = [...pauses.values()].filter(({ targetId }) => targetId === (input.target ?? targetId));
    const targets: Target[] = [];
    for (const type of pauseTypes) {
      const ids = asked.filter((pause) => pause.type === type).map(({ targetId }) => targetId);
      targets.push(...(await loadTargets(rows, caller, type, ids)));
    }
    const seesAll = managesPauses(caller) || decideAction(caller, "audit:Read").allowed;
    const rank = ({ type, id }: Target) => (type === "writes" ? Infinity : Number(pauses.get(id)?.createdAt));
    const shown = targets
      .filter((target) => seesAll || target.type === "writes" || isHeldBy(caller, target))
      .sort((a, b) => rank(b) - rank(a));
    return {
      pauses: pageOf(shown, input).map((target) => describeTarget(caller, target, pauses.get(target.id))),
      ...summarizePage(shown.length, input),
    };
  },
});

export const listPauseTargets = defineOperation({
  name: "list_pause_targets",
  description: "List the agents, keys or connections that can be paused, newest first: everyone's, or else your own.",
  route: "GET /pauses/targets",
  input: z.strictObject({
    type: z.enum(["agent", "key", "connection"]).default("agent"),
    query: lineField(200).default("").describe("Part of a name."),
    ...pageFields(50, 200),
  }),
  output: z.object({ targets: z.array(targetShape), ...pageSummary }),
  scope: "admin",
  action: null,
  annotations: reads,
  async run(context, { type, query, ...page }) {
    const { core, caller, rows } = context;
    const ids = await findTargetIds(context, type, query);
    const pauses = await pausesOf(core.tenants, caller.organization.id);
    const targets = (await loadTargets(rows, caller, type, pageOf(ids, page))).sort((a, b) => (a.id < b.id ? 1 : -1));
    return {
      targets: targets.map((target) => describeTarget(caller, target, pauses.get(target.id))),
      ...summarizePage(ids.length, page),
    };
  },
});

const rowsInTurn = 1000;

/** The databases differ on letter case, so names are matched here, a few rows in a turn. */
async function findTargetIds({ caller, rows }: OperationContext, type: Exclude<PauseType, "writes">, query: string) {
  const { id } = caller.member;
  const own = managesPauses(caller) ? undefined : { OR: [{ id }, { sponsorId: id }] };
  const holders = { ...own, ...notRemoved };
  const named = { select: { name: true } };
  const readPage = async (before: string | undefined): Promise<{ id: string }[]> => {
    const [page, earlier] = [{ orderBy: { id: "desc" as const }, take: rowsInTurn }, { lt: before }];
    if (type === "agent") {
      const where = { id: earlier, kind: "agent", ...holders };
      return rows.member.findMany({ ...page, where, select: { id: true, name: true } });
    }
    if (type === "key") {
      const where = { id: earlier, revokedAt: null, member: holders };
      return rows.apiKey.findMany({ ...page, where, select: { id: true, name: true, hint: true, member: named } });
    }
    const members = own && (await rows.member.findMany({ where: holders, select: { id: true } }));
    const memberId = members && { in: members.map((member) => member.id) };
    const select = { id: true, name: true, connectedAs: true, service: named };
    return rows.connection.findMany({ ...page, where: { id: earlier, memberId }, select });
  };

  const wanted = query.toLowerCase().replace(/^…/, "");
  const matches = (value: unknown): boolean =>
    typeof value === "string" ? value.toLowerCase().includes(wanted) : Object.values(value ?? {}).some(matches);
  const ids: string[] = [];
  for (let page = await readPage(undefined); ; page = await readPage(page.at(-1)?.id)) {
    for (const { id, ...names } of page) if (id === wanted || matches(names)) ids.push(id);
    if (page.length < rowsInTurn) return ids;
    await new Promise(setImmediate);
  }
}
