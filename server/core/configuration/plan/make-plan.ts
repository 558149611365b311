import { createHmac } from "node:crypto";
import { ToolgateError } from "@/server/platform/errors";
import { parseJson, stringifyJson, type JsonObject } from "@/server/platform/json";
import { megabyte } from "@/server/platform/limits";
import { mapInTurns } from "@/server/platform/pacing";
import type { OperationContext } from "../../operations/operation";
import { namesIn } from "../export/describe-rules";
import { requireMayReadTools } from "../export/export-file";
import type { ConfigurationFile } from "../file-schema";
import { checkFile } from "../file/check-file";
import { refusalFor, type Fault } from "../file/faults";
import { Secrets } from "../file/placeholders";
import { runYamlTask } from "../file/yaml-work";
import { configurationLimits } from "../limits";
import { requireMayReadAll, takeSnapshot } from "../snapshot";
import { needsConsent } from "./ask-first";
import { Plan, TooManyFaults } from "./plan";
import { planGroups } from "./plan-groups";
import { planMembers } from "./plan-members";
import { planManagementPolicies, planOrganization } from "./plan-organization";
import { planRules } from "./plan-rules";
import { planServices } from "./plan-services";
import { Roll } from "./roll";

interface PlanRequest {
  yaml: string;
  secrets: Record<string, string>;
  prune: boolean;
  ask_first: boolean;
}

/** The same for the same changes. It is keyed, since secrets go into it. */
async function idOf({ context: { core, caller }, changes, unseen }: Plan): Promise<string> {
  const mac = createHmac("sha256", core.keyring.secretFor("configuration plan")).update(caller.organization.id);
  await mapInTurns([...changes, ...unseen], (part) => mac.update(stringifyJson([part])));
  return mac.digest("hex").slice(0, 32);
}

/** Those are most of a large organization. A parameter policy for many is judged beside each one's own. */
const bearsOnMembersRules = ({ people, agents, organization, groups = [] }: ConfigurationFile) =>
  Boolean(people ?? agents) || [organization, ...groups].some((entry) => entry?.parameter_policies.length);

/** Throws one error that names every fault of the file. */
export async function makePlan(context: OperationContext, { yaml: text, secrets, prune, ask_first }: PlanRequest) {
  if (Buffer.byteLength(text) > configurationLimits.fileBytes)
    throw new ToolgateError(
      "TOO_LARGE",
      `The file is over the limit of ${configurationLimits.fileBytes / megabyte} MB.`,
    );
  const refusal = async (faults: Fault[]) => refusalFor(await runYamlTask("locate", { text, faults }));
  requireMayReadAll(context);
  const { json, definitions } = await runYamlTask("read", text);
  const file = checkFile({ ...(parseJson(json, Infinity) as JsonObject), definitions: definitions ?? null });
  if (Array.isArray(file)) throw await refusal(file);
  const snapshot = await takeSnapshot(context, { withMembersRules: bearsOnMembersRules(file) });
  requireMayReadTools(snapshot);

  const plan = new Plan(context, snapshot, new Secrets(secrets), prune, ask_first);
  const roll = new Roll(namesIn(snapshot));
  try {
    planOrganization(plan, file, roll);
    const { outcome, added } = await planServices(plan, file);
    if (plan.questions.length > 0) throw needsConsent(plan.questions);
    await planManagementPolicies(plan, file, roll);
    await planMembers(plan, file, roll);
    await planGroups(plan, file, roll);
    await planRules(plan, roll, outcome);
    if (plan.faults.length === 0) return { plan, outcome, added, id: await idOf(plan) };
  } catch (error) {
    if (!(error instanceof TooManyFaults)) throw error;
  }
  throw await refusal(plan.faults);
}

export type MadePlan = Awaited<ReturnType<typeof makePlan>>;
