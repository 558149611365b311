import { backfill } from "./backfill";
import type { Api } from "./clients";
import type { Address } from "./instance";
import { makeEachCall } from "./sample-calls";
import { seedAi } from "./seed-ai";
import { seedApps } from "./seed-apps";
import { seedContext } from "./seed-context";
import { seedDatabase } from "./seed-database";
import { seedFeedback } from "./seed-feedback";
import { seedNetworks } from "./seed-networks";
import { claimInstance, seedPeople } from "./seed-people";
import { rejectOneApproval, seedRules } from "./seed-rules";
import { seedSearches } from "./seed-searches";
import { seedServices, seedToolChange } from "./seed-services";
import { seedSkills } from "./seed-skills";
import { seedSpending } from "./seed-spending";
import { seedWorkflows } from "./seed-workflows";
import type { Upstreams } from "./upstreams";

export async function seed(instance: Address, upstreams: Upstreams, dataDir: string, password: string) {
  const nowMs = Date.now();
  const owner = await claimInstance(instance, password);
  await seedServices(owner, upstreams);
  const people = await seedPeople(owner, instance.url, password);
  await seedRules(owner, people, upstreams);
  await seedSkills(owner, instance.url, people);
  await seedContext(owner, people);
  await seedApps(owner, instance.url, people);
  const recordIds = await makeEachCall(instance.url, people, upstreams);
  const organizationId = (await owner.get_me.query({})).organization.organization_id;
  const callCount = backfill({ dataDir, organizationId, recordIds, nowMs });
  await seedSearches(instance.url, people);
  await seedFeedback(owner, instance.url, people);
  await seedAi(owner);
  await seedWorkflows(owner, people);
  await rejectOneApproval(people.members.admin.api);
  await seedToolChange(owner, upstreams);
  await seedDatabase(owner);
  await seedNetworks(owner, instance.url, upstreams);
  await seedSpending(owner, instance.url, people, upstreams);
  await seedPlans(owner, organizationId);
  await owner.check_alerts.mutate({});
  return { people, callCount };
}

/** After the backfill, since the server starts to count an organization's calls when it gets a cap. */
async function seedPlans(owner: Api, organizationId: string): Promise<void> {
  await owner.set_organization_plan.mutate({ organization_id: organizationId, plan: "pro" });
  const { organization_id } = await owner.create_organization.mutate({ name: "Sample Subsidiary" });
  await owner.set_organization_plan.mutate({ organization_id, plan: "free" });
}
