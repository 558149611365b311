import { z } from "zod";
import { emailField } from "../identity/account-fields";
import { defineOperation } from "../operations/operation";
import { addAgent, createAgent } from "../people/create-agent";
import { readBalance, walletBalance } from "./credit-operations";
import { memberInSight, otherMemberField, readsOwn } from "./fields";
import { memberLimits, readLimits } from "./limit-operations";

export const registerAgent = defineOperation({
  name: "register_agent",
  group: "wallet",
  description:
    "Only if your user asks. Create an agent in your organization, with no credits and no more rights than you. " +
    "Its api_key is shown once.",
  route: "POST /agents/register",
  input: createAgent.input
    .pick({ name: true, services: true })
    .extend({ operator_email: emailField.optional().describe("A contact.") }),
  output: createAgent.output.extend({ agent_id: z.string().describe("The same as user_id."), name: z.string() }),
  scope: createAgent.scope,
  action: createAgent.action,
  annotations: createAgent.annotations,
  async run(context, { operator_email, ...agent }) {
    const created = await addAgent(context, agent, operator_email);
    return { agent_id: created.user_id, name: agent.name, ...created };
  },
});

export const getAgentInfo = defineOperation({
  name: "get_agent_info",
  group: "wallet",
  description: "Get who you are, who answers for you, and your credits and limits.",
  route: "GET /agents/me",
  input: z.strictObject({ user_id: otherMemberField("spending:Read") }),
  output: z.object({
    agent_id: z.string().describe("The same as user_id."),
    user_id: z.string(),
    name: z.string(),
    kind: z.string().describe("agent or person."),
    role: z.string(),
    organization: z.object({ organization_id: z.string(), name: z.string() }),
    sponsor: z.object({ user_id: z.string(), name: z.string() }).nullable().describe("Who answers for an agent."),
    operator_email: z.string().nullable().describe("The contact that it was registered with."),
    created_at: z.string(),
    wallet: walletBalance,
    spending_limits: memberLimits,
  }),
  ...readsOwn,
  async run(context, { user_id }) {
    const id = await memberInSight(context, user_id);
    const { organization } = context.caller;
    const { name, kind, role, sponsor, contactEmail, createdAt } = await context.rows.member.findUniqueOrThrow({
      where: { id },
      include: { sponsor: true },
    });
    return {
      ...{ agent_id: id, user_id: id, name, kind, role },
      organization: { organization_id: organization.id, name: organization.name },
      sponsor: sponsor && { user_id: sponsor.id, name: sponsor.name },
      operator_email: contactEmail,
      created_at: createdAt.toISOString(),
      wallet: await readBalance(context, id),
      spending_limits: await readLimits(context, id),
    };
  },
});
