import { callOverMcp, type CallAnswer } from "./clients";
import type { People } from "./seed-people";
import type { Trouble, Upstreams } from "./upstreams";

export interface SampleCall {
  who: keyof People["members"];
  tool: string;
  args: object;
  /** In a working hour. */
  perHour: number;
  /** In an hour of the incident, if that differs. */
  perIncidentHour?: number;
  /** The service's median time. Absent for a call that never reaches it, or whose time is its timeout. */
  ms?: number;
  /** The error that it must meet. */
  code?: string;
  trouble?: Trouble;
}

const customer = "customer-1@example.com";
const ticket = { ticket_id: "T-101" };
const invoice = { invoice_id: "INV-2042" };
const letter = { subject: "Your refund", body: "We have refunded the second charge." };

// prettier-ignore
export const sampleCalls: SampleCall[] = [
  { who: "support", tool: "helpdesk_search_tickets", args: { query: "open" }, perHour: 14, ms: 180 },
  { who: "support", tool: "helpdesk_get_ticket", args: ticket, perHour: 11, ms: 90 },
  { who: "support", tool: "helpdesk_reply", args: { ...ticket, message: "We are looking into it." }, perHour: 6, ms: 240 },
  { who: "support", tool: "wiki_search", args: { query: "refund" }, perHour: 5, ms: 120 },
  { who: "support", tool: "billing_list_invoices", args: { customer }, perHour: 4, perIncidentHour: 1, ms: 210 },
  { who: "support", tool: "mail_send", args: { to: customer, ...letter }, perHour: 2, ms: 330 },
  { who: "finance", tool: "billing_get_invoice", args: invoice, perHour: 8, perIncidentHour: 2, ms: 140 },
  { who: "finance", tool: "billing_refund", args: { ...invoice, amount: 49 }, perHour: 1.5, perIncidentHour: 0, ms: 520 },
  { who: "release", tool: "deploys_list_releases", args: {}, perHour: 4, ms: 70 },
  { who: "release", tool: "deploys_deploy", args: { version: "2.14.0", environment: "staging" }, perHour: 0.8, ms: 900 },
  { who: "research", tool: "wiki_search", args: { query: "release" }, perHour: 5, ms: 120 },
  { who: "research", tool: "warehouse_run_report", args: { report: "revenue" }, perHour: 1.5, ms: 700 },
  { who: "member", tool: "helpdesk_search_tickets", args: { query: "export" }, perHour: 3, ms: 180 },
  { who: "member", tool: "wiki_read_page", args: { page_id: "refunds" }, perHour: 1.5, ms: 80 },
  { who: "admin", tool: "billing_list_invoices", args: { customer }, perHour: 1.2, ms: 210 },

  { who: "support", tool: "helpdesk_delete_ticket", args: ticket, perHour: 0.4, code: "PERMISSION_DENIED" },
  { who: "research", tool: "billing_list_invoices", args: { customer }, perHour: 0.6, code: "PERMISSION_DENIED" },
  { who: "support", tool: "mail_send", args: { to: "someone@example.org", ...letter }, perHour: 0.8, code: "POLICY_VIOLATION" },
  { who: "finance", tool: "billing_refund", args: { ...invoice, amount: 4900 }, perHour: 0.2, code: "POLICY_VIOLATION" },
  { who: "member", tool: "helpdesk_reply", args: { ...ticket, message: "Fixed." }, perHour: 0.5, code: "CONFIRMATION_REQUIRED" },
  { who: "finance", tool: "billing_refund", args: { ...invoice, amount: 147 }, perHour: 0.2, code: "APPROVAL_REQUIRED" },
  { who: "finance", tool: "billing_refund", args: { invoice_id: "INV-2043", amount: 480 }, perHour: 0.1, code: "APPROVAL_REQUIRED" },
  { who: "release", tool: "deploys_deploy", args: { version: "2.14.0", environment: "production" }, perHour: 0.15, code: "APPROVAL_REQUIRED" },
  { who: "research", tool: "wiki_search", args: { q: "pricing" }, perHour: 0.3, code: "INVALID_ARGUMENTS" },

  { who: "member", tool: "helpdesk_get_ticket", args: { ticket_id: "T-999" }, perHour: 0.4, ms: 90, code: "UPSTREAM_ERROR" },
  { who: "support", tool: "helpdesk_search_tickets", args: { query: "open" }, perHour: 0.3, ms: 40, code: "UPSTREAM_RATE_LIMITED", trouble: "throttle" },
  { who: "finance", tool: "billing_get_invoice", args: invoice, perHour: 0.03, perIncidentHour: 110, ms: 1800, code: "UPSTREAM_ERROR", trouble: "outage" },
  { who: "support", tool: "billing_list_invoices", args: { customer }, perHour: 0.05, perIncidentHour: 22, code: "UPSTREAM_TIMEOUT", trouble: "silence" },
];

/** The last call that the warehouse takes. It leaves its shared connection broken, until someone tests or replaces it. */
const expiredTokenCall: SampleCall = {
  who: "research",
  tool: "warehouse_run_report",
  args: { report: "tickets" },
  perHour: 0,
  code: "AUTH_EXPIRED",
  trouble: "expired_token",
};

const serviceOf = ({ tool }: SampleCall) => tool.slice(0, tool.indexOf("_"));

/** Those that can go on while someone looks around: they need no trouble and ask for nobody's approval. */
export const liveCalls = sampleCalls.filter(
  (call) => !call.trouble && call.code !== "APPROVAL_REQUIRED" && serviceOf(call) !== serviceOf(expiredTokenCall),
);

export function makeCall(url: string, { members }: People, call: SampleCall): Promise<CallAnswer> {
  return callOverMcp(url, members[call.who].api_key, "execute_tool", {
    tool_name: call.tool,
    arguments: call.args,
    timeout_seconds: call.trouble === "silence" ? 1 : undefined,
  });
}

/** Makes each sample call for real, and answers their records' ids, which the history is copied from. */
export async function makeEachCall(
  url: string,
  people: People,
  upstreams: Upstreams,
): Promise<Map<SampleCall, string>> {
  const recordIds = new Map<SampleCall, string>();
  for (const call of [...sampleCalls, expiredTokenCall]) {
    if (call.trouble) upstreams.troubles.set(serviceOf(call), call.trouble);
    const { execution_id, error } = await makeCall(url, people, call);
    upstreams.troubles.clear();
    if (error?.code !== call.code) {
      throw new Error(
        `The sample call of ${call.tool} should end in ${call.code ?? "success"}: ${JSON.stringify(error)}`,
      );
    }
    recordIds.set(call, execution_id);
  }
  return recordIds;
}
