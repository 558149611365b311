import type { Api } from "./clients";
import type { People } from "./seed-people";

export async function seedWorkflows(owner: Api, { members }: People): Promise<void> {
  const run = (workflow_id: string, inputs = {}) => owner.execute_workflow.mutate({ workflow_id, inputs });

  const refund = await owner.create_workflow.mutate({
    name: "Refund a double charge",
    description: "Refunds the second invoice of a ticket's customer, and tells them.",
    visibility: "internal",
    tags: ["billing", "support"],
    input_schema: [{ name: "ticket_id", type: "string", description: "Such as T-101." }],
    steps: [
      { tool_name: "helpdesk_get_ticket", arguments: { ticket_id: "{{inputs.ticket_id}}" } },
      { tool_name: "billing_list_invoices", arguments: { customer: "{{steps.1.result.customer}}" } },
      {
        tool_name: "billing_refund",
        description: "The first invoice stands.",
        arguments: { invoice_id: "{{steps.2.result.invoices[1].id}}", amount: "{{steps.2.result.invoices[1].amount}}" },
      },
      {
        tool_name: "helpdesk_reply",
        arguments: { ticket_id: "{{inputs.ticket_id}}", message: "We have refunded ${{steps.3.result.refunded}}." },
      },
    ],
  });
  // This customer has one invoice, so the run fails. The next one waits in the inbox.
  await run(refund.workflow_id, { ticket_id: "T-102" });
  await run(refund.workflow_id, { ticket_id: "T-101" });

  const figures = await owner.create_workflow.mutate({
    name: "Weekly figures",
    description: "This week's revenue and tickets.",
    steps: ["revenue", "tickets"].map((report) => ({ tool_name: "warehouse_run_report", arguments: { report } })),
    ...{ schedule_cron: "0 9 * * 1", schedule_timezone: "Europe/Berlin", schedule_enabled: true },
  });
  await run(figures.workflow_id);

  await members.admin.api.create_workflow.mutate({
    name: "Triage open tickets",
    description: "Ranks the open tickets by urgency.",
    visibility: "internal",
    instructions: "Find the open tickets, read each, and list them by urgency with one sentence on why.",
    allowed_tools: ["helpdesk_search_tickets", "helpdesk_get_ticket"],
  });
}
