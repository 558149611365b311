import { callOverMcp, type Api } from "./clients";
import type { People } from "./seed-people";

const refundSteps = `# Handle a refund request

1. Read the ticket with \`helpdesk_get_ticket\`.
2. List the customer's invoices with \`billing_list_invoices\`.
3. Decide by the [refund policy](references/policy.md).
4. Refund with \`billing_refund\`, and answer with [the template](templates/reply.md).
`;

const refundPolicy = `# Refund policy

| Case | Refund |
| --- | --- |
| Charged twice | The second charge, in full |
| Cancelled within 14 days | In full |
| Cancelled later | The unused days |
`;

const prorate = `"""Print the refund for the unused days of a month: prorate.py PRICE DAYS_USED"""

import sys

price, days_used = float(sys.argv[1]), int(sys.argv[2])
print(f"{price * max(30 - days_used, 0) / 30:.2f}")
`;

const releaseSteps = `# Ship a release

1. See what runs where with \`deploys_list_releases\`.
2. Deploy to staging with \`deploys_deploy\`, and go through [the checks](checks.yaml).
3. Deploy to production. That waits for a person's approval.
`;

export async function seedSkills(owner: Api, url: string, { members, groups }: People): Promise<void> {
  async function addSkill(author: Api, skill: { name: string; description: string; body: string }, files = {}) {
    const { skill_id } = await author.create_skill.mutate(skill);
    for (const [path, content] of Object.entries<string>(files)) {
      await author.write_skill_file.mutate({ skill_id, path, content });
    }
    return { skill_id };
  }

  const refunds = await addSkill(
    owner,
    {
      name: "handle-refund",
      description: "Decide and pay a refund. Use it when a customer asks for money back.",
      body: refundSteps,
    },
    {
      "references/policy.md": refundPolicy,
      "templates/reply.md": "Hello,\n\nwe have refunded {amount} for invoice {invoice_id}.\n",
      "scripts/prorate.py": prorate,
    },
  );
  await owner.share_skill.mutate({
    ...refunds,
    visibility: "internal",
    grants: [{ subject_id: groups.finance, access: "edit" }],
  });
  // Edits by a second person, so that the history has something to compare.
  await members.admin.api.update_skill.mutate({
    ...refunds,
    instructions: `${refundSteps}\nA refund above $100 waits for an approval. Tell the customer so.\n`,
  });
  await members.admin.api.write_skill_file.mutate({
    ...refunds,
    path: "references/policy.md",
    content: refundPolicy.replace("14 days", "30 days"),
  });

  const releases = await addSkill(
    members.admin.api,
    { name: "ship-release", description: "Take a version through staging to production.", body: releaseSteps },
    { "checks.yaml": "staging:\n  - sign-in works\n  - error rate under 1%\n" },
  );
  await members.admin.api.share_skill.mutate(releases);
  for (const { api_key } of [members.support, members.finance]) await callOverMcp(url, api_key, "get_skill", refunds);
  await callOverMcp(url, members.release.api_key, "get_skill", releases);
  await addSkill(owner, {
    name: "weekly-report",
    description: "Summarize the week's tickets and revenue. Use it on Mondays.",
    body: "# Weekly report\n\nRun both reports of `warehouse_run_report`, and compare each with last week in one sentence.\n",
  });
}
