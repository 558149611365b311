import { inFigures, type Check, type Finding } from "../finding";

export const waitingChanges = { dismissed: false, service: { enabled: true, isReady: true } };

export async function findToolChanges({ rows }: Check): Promise<Finding[]> {
  const counts = await rows.toolChange.groupBy({ by: ["serviceId"], where: waitingChanges, _count: true });
  if (counts.length === 0) return [];
  const countOf = new Map(counts.map(({ serviceId, _count }) => [serviceId, _count]));
  const services = await rows.service.findMany({
    select: { id: true, name: true, displayName: true },
    orderBy: { id: "asc" },
  });
  return services.flatMap(({ id, name, displayName }) => {
    const count = countOf.get(id);
    if (!count) return [];
    return {
      kind: "tool_change",
      cause: `changes ${id}`,
      title: `${displayName} has ${count === 1 ? "a tool change" : `${inFigures(count)} tool changes`} to review`,
      detail: "Until they are reviewed, agents see the definitions that were approved.",
      path: `/services/${name}?tab=changes`,
    };
  });
}
