import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import type { Caller } from "../identity/caller";
import { notRemoved } from "../identity/load-callers";
import type { PauseType } from "./pauses";

/** Something that can be paused. */
export interface Target {
  type: PauseType;
  id: string;
  name: string;
  /** A key's last characters, or a connection's account. */
  detail: string | null;
  /** The agent itself, or whose key or personal connection it is. */
  holder: Holder | null;
}

interface Holder {
  id: string;
  name: string;
  role: string;
  sponsorId: string | null;
}

const holderFields = { select: { id: true, name: true, role: true, sponsorId: true } };

type Loader = (rows: ScopedTransaction, id: { in: string[] }, caller: Caller) => Promise<Target[]>;

const loaders: Record<PauseType, Loader> = {
  async key(rows, id) {
    const keys = await rows.apiKey.findMany({
      where: { id, revokedAt: null, member: notRemoved },
      select: { id: true, name: true, hint: true, clientId: true, member: holderFields },
    });
    return keys.map(({ hint, clientId, member, ...key }) => ({
      ...key,
      type: "key",
      detail: clientId === null ? `…${hint}` : "Connected app",
      holder: member,
    }));
  },
  async agent(rows, id) {
    const agents = await rows.member.findMany({ where: { id, kind: "agent", ...notRemoved }, ...holderFields });
    return agents.map((agent) => ({ type: "agent", id: agent.id, name: agent.name, detail: null, holder: agent }));
  },
  async connection(rows, id) {
    const connections = await rows.connection.findMany({
      where: { id },
      select: { id: true, name: true, connectedAs: true, memberId: true, service: { select: { name: true } } },
    });
    const holderIds = [...new Set(connections.flatMap(({ memberId }) => memberId ?? []))];
    const holders = await rows.member.findMany({ where: { id: { in: holderIds } }, ...holderFields });
    const holderOf = new Map<string | null, Holder>(holders.map((holder) => [holder.id, holder]));
    return connections.map((connection) => ({
      type: "connection",
      id: connection.id,
      name: [connection.service.name, connection.name].filter(Boolean).join(": "),
      detail: connection.connectedAs,
      holder: holderOf.get(connection.memberId) ?? null,
    }));
  },
  writes: (_rows, _id, { organization }) =>
    Promise.resolve([{ type: "writes", id: organization.id, name: "All writes", detail: null, holder: null }]),
};

const idsInQuery = 500;

/** Those of these that still exist. */
export async function loadTargets(rows: ScopedTransaction, caller: Caller, type: PauseType, ids: string[]) {
  const targets: Target[] = [];
  for (let start = 0; start < ids.length; start += idsInQuery)
    targets.push(...(await loaders[type](rows, { in: ids.slice(start, start + idsInQuery) }, caller)));
  return targets;
}
