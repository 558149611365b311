import { callOverMcp } from "./clients";
import type { People } from "./seed-people";

/** Searches that find nothing, and one whose call teaches search. */
export async function seedSearches(url: string, { members }: People): Promise<void> {
  const searches = [
    [members.release, "acknowledge the PagerDuty incident"],
    [members.support, "acknowledge a PagerDuty incident"],
    [members.research, "export a Figma frame"],
    [members.support, "billing_refund"],
    [members.finance, "send a fax"],
    [members.support, "find tickets about an invoice"],
  ] as const;
  for (const [{ api_key }, query] of searches) await callOverMcp(url, api_key, "search_tools", { query });
  const call = { tool_name: "helpdesk_search_tickets", arguments: { query: "invoice" } };
  await callOverMcp(url, members.support.api_key, "execute_tool", call);
}
