import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { stringifyJson, type Json } from "@/server/platform/json";
import { mapInTurns } from "@/server/platform/pacing";
import { describePolicy } from "../../access/action-policies";
import { requireAction } from "../../access/actions";
import type { CatalogService } from "../../catalog/catalog";
import { byName } from "../../catalog/load-service";
import type { Member } from "../../identity/caller";
import { schemaPath } from "../file-schema";
import { Hider } from "../file/placeholders";
import { runYamlTask } from "../file/yaml-work";
import type { Snapshot } from "../snapshot";
import { ifAny, unless } from "./defaults";
import { describeRules, named, namesIn } from "./describe-rules";
import { authOf, describeAudience, describeService, hideAuth } from "./describe-service";
import { describeDefinitions, describeTools } from "./describe-tools";

/** Nothing, for a built-in service that is as it came. */
export async function serviceEntry(service: CatalogService, snapshot: Snapshot, hider: Hider) {
  const { id, name, link } = service;
  const auth = authOf(link.credential);
  const details = {
    ...describeService(service, snapshot.refreshMinutes.get(id), hider),
    auth: auth && hideAuth(auth, name, hider),
    auth_audience: auth && describeAudience(service, snapshot.authAudiences.get(id)),
    tools: await describeTools(service),
  };
  return Object.values(details).some((value) => value !== undefined) ? { name, ...details } : undefined;
}

/** By a group's id. */
export function membersOfGroups({ groups, members }: Snapshot): Map<string, Member[]> {
  const found = new Map(groups.map(({ id }) => [id, [] as Member[]]));
  for (const caller of members) for (const { id } of caller.groups) found.get(id)?.push(caller.member);
  return found;
}

export const describeStanding = ({ role, status }: Pick<Member, "role" | "status">) => ({
  role: unless(role, "member"),
  suspended: unless(status === "suspended", false),
});

async function describeSubjects(snapshot: Snapshot) {
  const names = namesIn(snapshot);
  const { organization } = snapshot.author;
  const members = snapshot.members.map(({ member }) => member);
  const inGroups = membersOfGroups(snapshot);
  const people = members.filter(({ kind }) => kind === "person");
  // The sort is stable, so namesakes stay in the order in which they are matched.
  const agents = members.filter(({ kind }) => kind === "agent");
  const inOrderOf = (keyOf: (member: Member) => string) => (a: Member, b: Member) =>
    Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b));
  return {
    organization: {
      name: organization.name,
      force_confirmation: unless(organization.forceConfirmation, false),
      ...describeRules(organization, names, snapshot),
    },
    groups: await mapInTurns(snapshot.groups, (group) => ({
      name: group.name,
      sso_group: group.ssoGroup ?? undefined,
      members: named(inGroups.get(group.id)?.map(({ id }) => id) ?? [], names.members),
      ...describeRules(group, names, snapshot),
    })),
    people: await mapInTurns(people.sort(inOrderOf(({ email }) => email ?? "")), (person) => ({
      email: person.email,
      name: unless(person.name, person.email),
      ...describeStanding(person),
      ...describeRules(person, names, snapshot),
    })),
    agents: await mapInTurns(agents.sort(inOrderOf(({ name }) => name)), (agent) => ({
      name: agent.name,
      alias: unless(names.members.get(agent.id), agent.name),
      ...describeStanding(agent),
      sponsor: names.members.get(snapshot.sponsorIds.get(agent.id) ?? ""),
      ...describeRules(agent, names, snapshot),
    })),
  };
}

/** A promoted tool sends values from a call, which only those who could send it elsewhere anyway may read. */
export function requireMayReadTools({ author, catalog }: Snapshot): void {
  const services = [...catalog.services.values()].filter(({ kind }) => kind === "http");
  if (services.some(({ tools }) => tools.some((tool) => tool.isPromoted))) requireAction(author, "services:Manage");
}

/** The same text for the same configuration, so that a diff of two exports shows what changed between them. */
export async function exportFile(rows: ScopedClient, snapshot: Snapshot, publicUrl: string): Promise<Uint8Array> {
  requireMayReadTools(snapshot);
  const hider = new Hider();
  const [services, definitions] = [[] as object[], [] as object[]];
  for (const service of snapshot.catalog.services.values()) {
    const entry = await serviceEntry(service, snapshot, hider);
    const defined = await describeDefinitions(rows, service, hider);
    if (entry) services.push(entry);
    if (defined) definitions.push(defined);
  }
  const management_policies = [...snapshot.managementPolicies]
    .sort(byName)
    .map(describePolicy)
    .map(({ name, statements }) => ({ name, statements }));
  const { organization, ...subjects } = await describeSubjects(snapshot);
  return runYamlTask("write", {
    header:
      `# yaml-language-server: $schema=${publicUrl}${schemaPath}\n` +
      "# Apply this with `toolgate apply FILE`. It holds no secrets: each placeholder names an environment variable.\n\n",
    json: stringifyJson({ version: 1, organization, services, management_policies, ...subjects }),
    definitions: ifAny(definitions) as Json | undefined,
  });
}
