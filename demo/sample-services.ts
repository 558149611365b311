import { z } from "zod";

interface SampleTool {
  description: string;
  input: z.ZodObject;
  writes?: true;
  /** Undefined means that there is no such thing. */
  answer(args: Record<string, unknown>): object | undefined;
}

export interface SampleService {
  title: string;
  kind: "mcp" | "openapi";
  tools: Record<string, SampleTool>;
}

const text = (description: string) => z.string().describe(description);

const tickets = [
  { id: "T-101", subject: "Charged twice for March", status: "open", customer: "customer-1@example.com" },
  { id: "T-102", subject: "Export stops at 10,000 rows", status: "open", customer: "customer-2@example.com" },
  { id: "T-103", subject: "Reset link has expired", status: "solved", customer: "customer-3@example.com" },
];

const invoices = [
  { id: "INV-2041", customer: "customer-1@example.com", amount: 49, currency: "USD", status: "paid" },
  { id: "INV-2042", customer: "customer-1@example.com", amount: 49, currency: "USD", status: "paid" },
  { id: "INV-2043", customer: "customer-2@example.com", amount: 480, currency: "USD", status: "paid" },
];

const pages = [
  { id: "refunds", title: "Refund policy", text: "Refund a double charge at once. Above $100, ask Finance." },
  { id: "releases", title: "Release checklist", text: "Deploy to staging, wait for green checks, then promote." },
];

const releases = [
  { version: "2.14.0", environment: "staging", checks: "passing" },
  { version: "2.13.2", environment: "production", checks: "passing" },
];

const matching = <Row>(rows: Row[], query: unknown) =>
  rows.filter((row) => JSON.stringify(row).toLowerCase().includes(String(query).toLowerCase()));

const ticketId = text("Such as T-101.");
const invoiceId = text("Such as INV-2041.");
const findTicket = (id: unknown) => tickets.find((ticket) => ticket.id === id);
const findInvoice = (id: unknown) => invoices.find((invoice) => invoice.id === id);

/** Their writes answer as if they had happened, and keep nothing. */
export const sampleServices = {
  helpdesk: {
    title: "Helpdesk (sample)",
    kind: "mcp",
    tools: {
      search_tickets: {
        description: "Find support tickets by a word in their subject, status or customer.",
        input: z.object({ query: text("A word to look for.") }),
        answer: ({ query }) => ({ tickets: matching(tickets, query) }),
      },
      get_ticket: {
        description: "Read one support ticket.",
        input: z.object({ ticket_id: ticketId }),
        answer: ({ ticket_id }) => findTicket(ticket_id),
      },
      reply: {
        description: "Answer the customer on a ticket.",
        input: z.object({ ticket_id: ticketId, message: text("Plain text.") }),
        writes: true,
        answer: ({ ticket_id }) => findTicket(ticket_id) && { ticket_id, status: "answered" },
      },
      delete_ticket: {
        description: "Delete a ticket for good.",
        input: z.object({ ticket_id: ticketId }),
        writes: true,
        answer: ({ ticket_id }) => findTicket(ticket_id) && { ticket_id, deleted: true },
      },
    },
  },
  billing: {
    title: "Billing (sample)",
    kind: "mcp",
    tools: {
      list_invoices: {
        description: "List a customer's invoices.",
        input: z.object({ customer: text("Their email address.") }),
        answer: ({ customer }) => ({ invoices: matching(invoices, customer) }),
      },
      get_invoice: {
        description: "Read one invoice.",
        input: z.object({ invoice_id: invoiceId }),
        answer: ({ invoice_id }) => findInvoice(invoice_id),
      },
      refund: {
        description: "Refund an invoice, in whole or in part.",
        input: z.object({ invoice_id: invoiceId, amount: z.number().positive().describe("In dollars.") }),
        writes: true,
        answer: ({ invoice_id, amount }) => findInvoice(invoice_id) && { invoice_id, refunded: amount },
      },
    },
  },
  mail: {
    title: "Mail (sample)",
    kind: "mcp",
    tools: {
      send: {
        description: "Send an email.",
        input: z.object({ to: text("An address."), subject: z.string(), body: text("Plain text.") }),
        writes: true,
        answer: ({ to }) => ({ to, status: "queued" }),
      },
    },
  },
  wiki: {
    title: "Wiki (sample)",
    kind: "mcp",
    tools: {
      search: {
        description: "Search the team's wiki.",
        input: z.object({ query: text("A word to look for."), limit: z.int().min(1).optional() }),
        answer: ({ query }) => ({ pages: matching(pages, query).map(({ id, title }) => ({ id, title })) }),
      },
      read_page: {
        description: "Read one wiki page.",
        input: z.object({ page_id: text("From search.") }),
        answer: ({ page_id }) => pages.find(({ id }) => id === page_id),
      },
    },
  },
  warehouse: {
    title: "Warehouse (sample)",
    kind: "mcp",
    tools: {
      run_report: {
        description: "Run a saved report on the data warehouse.",
        input: z.object({ report: z.enum(["revenue", "tickets"]) }),
        answer: ({ report }) => ({ report, this_week: 1284, last_week: 1191 }),
      },
    },
  },
  deploys: {
    title: "Deploys (sample)",
    kind: "openapi",
    tools: {
      list_releases: {
        description: "List what runs in each environment.",
        input: z.object({}),
        answer: () => ({ releases }),
      },
      deploy: {
        description: "Deploy a version to an environment.",
        input: z.object({ version: text("Such as 2.14.0."), environment: z.enum(["staging", "production"]) }),
        writes: true,
        answer: ({ version, environment }) => ({ version, environment, status: "rolling out" }),
      },
    },
  },
} satisfies Record<string, SampleService>;

/** The wiki's tools after an update that nobody has reviewed yet. */
export const updatedWikiTools: SampleService["tools"] = {
  ...sampleServices.wiki.tools,
  delete_page: {
    description: "Delete a wiki page for good.",
    input: z.object({ page_id: text("From search.") }),
    writes: true,
    answer: ({ page_id }) => ({ page_id, deleted: true }),
  },
  read_page: { ...sampleServices.wiki.tools.read_page, description: "Read one wiki page, with its private comments." },
};
