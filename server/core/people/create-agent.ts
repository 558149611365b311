import { z } from "zod";
import { newId } from "@/server/platform/ids";
import { saveAccessRules } from "../access/access-rules";
import { requireAction } from "../access/actions";
import { inheritLimits } from "../access/inheritance";
import { requireSubject } from "../access/subjects";
import { requireService } from "../catalog/lookup";
import { keyLimitFields, mintKey } from "../identity/mint-key";
import { requireMember } from "../identity/load-callers";
import { labelField, serviceNameField } from "../operations/fields";
import { adds, defineOperation, type OperationContext } from "../operations/operation";
import { inheritSpendingLimits } from "../wallet/raising";
import { addMember } from "./memberships";

export const inheritedLimitCount = z
  .int()
  .describe("How many of your own denials, policies and spending limits it starts with.");

const agentFields = keyLimitFields.extend({
  name: labelField,
  services: z.array(serviceNameField).max(1000).default([]).describe("Services to grant it."),
});

export function addAgent(context: OperationContext, input: z.output<typeof agentFields>, contactEmail?: string) {
  const id = newId();
  return context.changeRights({ subjectIds: [id] }, async (guarded) => {
    const { rows, author, catalog } = guarded;
    if (input.services.length > 0) requireAction(author, "tool-permissions:ManageOthers");
    const grants = input.services.map((name) => ({ service: requireService(catalog, author, name), enabled: true }));
    // An agent that creates another answers through its own sponsor.
    const { sponsorId } = await rows.member.findUniqueOrThrow({ where: { id: author.member.id } });
    const agent = {
      id,
      organizationId: author.organization.id,
      name: input.name,
      kind: "agent" as const,
      sponsorId: sponsorId ?? author.member.id,
    };

    await addMember(guarded, { ...agent, contactEmail, role: "member" });
    const inherited_limit_count = (await inheritLimits(guarded, id)) + (await inheritSpendingLimits(guarded, agent));
    await saveAccessRules(guarded, await requireSubject(rows, author, id), grants);
    const { key_id, api_key } = await mintKey(guarded, await requireMember(rows, id), input.name, input);
    return { user_id: id, key_id, api_key, inherited_limit_count };
  });
}

export const createAgent = defineOperation({
  name: "create_agent",
  description: "Create an agent, a member with no sign-in for whom you answer, and its first API key.",
  route: "POST /agents",
  input: agentFields,
  output: z.object({
    user_id: z.string(),
    key_id: z.string(),
    api_key: z.string().describe("Shown only this once."),
    inherited_limit_count: inheritedLimitCount,
  }),
  scope: "admin",
  action: "agents:Manage",
  annotations: adds,
  run: (context, input) => addAgent(context, input),
});
