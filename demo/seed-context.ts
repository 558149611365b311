import type { Api } from "./clients";
import type { People } from "./seed-people";

export async function seedContext(owner: Api, { members }: People): Promise<void> {
  const about = "# Sample Company\n\nWe sell a reporting tool by monthly subscription.\n";
  const documents = [
    ["company.md", about],
    ["company.md", `${about}\n- Amounts are in US dollars.\n- Support answers within one working day.\n`],
    ["tone.md", "# Writing to customers\n\nSay what happened and what comes next. Apologize once, if at all.\n"],
  ] as const;
  for (const [document, content] of documents) await owner.update_organization_context.mutate({ document, content });
  await owner.update_context.mutate({ content: "I run the company. Give me figures first, and keep it short." });
  await members.admin.api.update_context.mutate({ content: "I approve refunds and production deploys." });
  await members.member.api.update_context.mutate({ content: "I work in Support, on billing questions." });
}
