import type { V1APIGroupList, V1APIResourceList } from "@kubernetes/client-node";
import pLimit from "p-limit";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import type { Deadline } from "@/server/platform/outbound/exchange";
import { nearestNames, quoted } from "@/server/platform/text";
import type { Cluster, Resource } from "./cluster";

export interface ResourceType extends Resource {
  kind: string;
  isNamespaced: boolean;
  shortNames: string[];
}

const known = new WeakMap<Cluster, ResourceType[]>();

export const fullName = ({ plural, group }: Resource) => (group ? `${plural}.${group}` : plural);

/** The types that can be read, the core group's first, and the groups whose own server did not answer. */
export async function discover(cluster: Cluster, deadline: Deadline) {
  const { groups } = await cluster.api.json<V1APIGroupList>(deadline, "/apis");
  // The preferred version first. It need not have all of its group's types.
  const versions = groups.flatMap(({ name, preferredVersion, versions }) =>
    [...new Set([preferredVersion ?? [], versions].flat().map(({ version }) => version))].map((version) => ({
      group: name,
      version,
    })),
  );
  const unavailable = new Set<string>();
  const lists = await pLimit(8).map([{ group: "", version: "v1" }, ...versions], async ({ group, version }) => {
    try {
      const { resources } = await cluster.json<V1APIResourceList>(
        deadline,
        cluster.requests.getAPIResources(group, version),
      );
      // A subresource, such as pods/exec or services/proxy, does more than read.
      return resources
        .filter(({ name, verbs }) => !name.includes("/") && verbs.includes("get"))
        .map(({ name, kind, namespaced, shortNames = [] }) => ({
          group,
          version,
          plural: name,
          kind,
          isNamespaced: namespaced,
          shortNames,
        }));
    } catch (error) {
      if (!group || !(error instanceof ToolgateError) || error.code !== "UPSTREAM_ERROR") throw error;
      unavailable.add(group);
      return [];
    }
  });
  const byName = new Map<string, ResourceType>();
  for (const type of lists.flat()) if (!byName.has(fullName(type))) byName.set(fullName(type), type);
  const types = [...byName.values()];
  known.set(cluster, types);
  return { types, unavailable: [...unavailable] };
}

/** By any of the names that kubectl takes. Where several groups have it, the first wins, as it does there. */
export async function findResource(cluster: Cluster, given: string, deadline: Deadline): Promise<ResourceType> {
  const [name = "", group] = given.toLowerCase().split(/\.(.*)/);
  const isIt = (type: ResourceType) =>
    (!group || type.group === group) && [type.plural, type.kind.toLowerCase(), ...type.shortNames].includes(name);
  const found = known.get(cluster)?.find(isIt) ?? (await discover(cluster, deadline)).types.find(isIt);
  if (found) return found;
  const nearest = nearestNames(name, new Set(known.get(cluster)?.map(({ plural }) => plural)), 3);
  const advice = nearest.length > 0 ? `Try ${quoted(nearest)}, or call` : "Call";
  throw invalidArgument("resource", `is no type that this cluster has. ${advice} list_resource_types`);
}
