import { nameOf } from "../../connections/connection-access";
import { connectUrl } from "../../connections/readiness";
import type { Check, Finding } from "../finding";

/** A refused credential. An upstream that is only down heals by itself, and shows as a spike in failures. */
export const brokenConnections = {
  memberId: null,
  service: { enabled: true, isReady: true },
  OR: [{ hasLapsed: true }, { status: "reauth_required" }],
};

export async function findBrokenConnections({ rows }: Check): Promise<Finding[]> {
  const broken = await rows.connection.findMany({
    where: brokenConnections,
    select: { id: true, name: true, connectedAs: true, service: { select: { name: true, displayName: true } } },
    orderBy: { id: "asc" },
  });
  return broken.map(({ id, service, ...account }) => ({
    kind: "broken_connection",
    cause: `connection ${id}`,
    title: `A shared connection to ${service.displayName} is broken`,
    detail: `The service refuses the credential of "${nameOf({ ...account, memberId: null })}". Calls through it fail until it is reconnected.`,
    path: connectUrl("", service.name, id),
  }));
}
