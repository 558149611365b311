import { callOverMcp, type Api } from "./clients";
import type { People } from "./seed-people";

/** Ratings, and reports on the billing service's outage. One more is resolved. */
export async function seedFeedback(owner: Api, url: string, { members }: People): Promise<void> {
  async function send(who: keyof typeof members, operation: string, input: object) {
    const { error } = await callOverMcp(url, members[who].api_key, operation, input);
    if (error) throw new Error(`The sample call of ${operation} failed: ${error.message}`);
  }

  const ratings = [
    ["support", "helpdesk_search_tickets", 5, "Finds the right ticket from a few words."],
    ["member", "helpdesk_search_tickets", 4, "Quick. It could say which words matched."],
    ["admin", "helpdesk_search_tickets", 4, undefined],
    ["finance", "billing_get_invoice", 2, "Right when it answers, but it was down for an hour."],
    ["research", "wiki_search", 3, "Old pages rank above current ones."],
  ] as const;
  for (const [who, tool_name, rating, comment] of ratings)
    await send(who, "submit_rating", { tool_name, rating, comment });

  const reports = [
    ["research", "wiki_search", "incorrect_output", "It found a page that was deleted."],
    ["support", "billing_list_invoices", "timeout", "No answer for a customer with two invoices."],
    ["finance", "billing_get_invoice", "broken", "INV-2042 exists, and the service answers with an error."],
    ["admin", "billing_get_invoice", "broken", "The billing agent can't close its refunds."],
  ] as const;
  for (const [who, tool_name, reason, description] of reports)
    await send(who, "report_tool", { tool_name, reason, description });

  for (const { report_id } of (await owner.list_reports.query({ tool_name: "wiki_search" })).reports)
    await owner.update_report.mutate({ report_id, status: "resolved", note: "The wiki's index was rebuilt." });
}
