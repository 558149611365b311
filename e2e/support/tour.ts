import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { posix, sep } from "node:path";
import { UnauthorizedError } from "@modelcontextprotocol/client";
import { expect, type Page } from "@playwright/test";
import { restClient } from "../../test/support/clients";
import type { Library } from "./libraries";
import { button } from "./locators";
import { sdkClient } from "./oauth-clients";

/** Every page under app/, as `/skills/[id]`. */
export const routes = readdirSync("app", { recursive: true, encoding: "utf8" })
  .map((file) => `/${file.replaceAll(sep, "/")}`)
  .filter((file) => posix.basename(file) === "page.tsx")
  .map((file) => posix.dirname(file.replace(/\/\(\w+\)/g, "")));

interface Demo {
  url: string;
  /** As the owner. */
  api(operation: string, input?: object): Promise<any>;
  change(operation: string, input: object): Promise<any>;
}

export interface Stop {
  /** Something that only a sample puts there. */
  shows: string | RegExp;
  /** Where the route alone is not enough. */
  address?: string | ((demo: Demo) => Promise<string>);
  /** For a page that shows nothing until it is asked. */
  ask?: (page: Page) => Promise<void>;
  loads?: Library[];
  signedOut?: true;
}

async function askForPlan(page: Page) {
  await page.getByLabel("File to apply").fill("groups: []");
  await page.getByLabel("Delete what the file leaves out").check();
  await button(page, "Show the plan").click();
}

const workflowId = async ({ api }: Demo) => (await api("list_workflows", { query: "Refund" })).workflows[0].workflow_id;

const agentId = async ({ api }: Demo) => (await api("list_users", { query: "Support" })).users[0].user_id;

async function consentRequest({ url }: Demo) {
  const client = sdkClient(`${url}/mcp`, `${url}/never-reached`);
  await expect(client.connect()).rejects.toThrow(UnauthorizedError);
  return client.state.signInLinks[0];
}

async function deviceRequest({ url }: Demo) {
  const { body } = await restClient(url)("POST /auth/device/code", { client_name: "Sample Device" });
  return `/device?user_code=${body.user_code}`;
}

/** These can't be seen in the demo: one needs an instance that nobody has claimed, and the other only redirects. */
export const routesOutsideDemo = ["/setup", "/sign-in/resume"];

/** How the demo shows each of the other routes. */
export const tour: Record<string, Stop> = {
  "/": { shows: /Sample \w+ Agent/ },
  "/services": { shows: "Helpdesk (sample)" },
  "/tools": { shows: "helpdesk_" },
  "/search": { shows: "PagerDuty" },
  "/connections": { shows: "Own mailbox" },
  "/workflows": { shows: "Refund a double charge" },
  "/reports": { shows: "billing_get_invoice" },
  "/spending": { shows: "library_search", loads: ["chart"] },
  "/ai": { shows: "sample-model" },
  "/networks": { shows: "sample-office" },
  "/skills": { shows: "handle-refund" },
  "/context": { shows: "company.md", loads: ["editor"] },
  "/approvals": { shows: "billing_refund" },
  "/connect": { shows: "Sample Terminal" },
  "/apps": { shows: "Sample Editor" },
  "/configuration": { shows: "Group Engineering", ask: askForPlan },
  "/keys": { shows: "Laptop" },
  "/emergency-stop": { shows: "Sample Import Agent" },
  "/reference": { shows: "/tools/search" },
  "/overview": { shows: "helpdesk_search_tickets", loads: ["chart"] },
  "/logs": { shows: "Sample Support Agent" },
  "/alerts": { shows: "Sample Release Agent" },
  "/usage": { shows: "50,000" },
  "/members": { shows: "Sample Invitee" },
  "/groups": { shows: "Engineering" },
  "/access": { shows: "Sample Support Agent", address: "/access?tool=helpdesk_reply" },
  "/policies": { shows: "mail_send" },
  "/consent-rules": { shows: "Refunds over 100" },
  "/directory": { shows: "Notion" },
  "/management-policies": { shows: "Watch usage" },
  "/history": { shows: "Sample Owner" },
  "/settings": { shows: "Sample Company" },
  "/settings/sso": { shows: "Sample Sign-on" },
  "/organizations": { shows: "Sample Subsidiary" },
  "/account": { shows: "owner@example.com" },
  "/services/[name]": { shows: "helpdesk_reply", address: "/services/helpdesk" },
  "/tools/[name]": { shows: "ticket_id", address: "/tools/helpdesk_reply" },
  "/policies/edit": {
    shows: "mail_send",
    address: async (demo) => `/policies/edit?tool=mail_send&subject=${await agentId(demo)}`,
  },
  "/members/[id]": {
    shows: "helpdesk",
    address: async (demo) => `/members/${await agentId(demo)}`,
  },
  "/groups/[id]": {
    shows: "Engineering",
    address: async ({ api }) => `/groups/${(await api("list_groups", { query: "Engineering" })).groups[0].group_id}`,
  },
  "/skills/[id]": {
    shows: "Handle a refund request",
    address: async ({ api }) => `/skills/${(await api("list_skills", { query: "handle-refund" })).skills[0].skill_id}`,
    loads: ["editor", "markdown"],
  },
  "/workflows/new": {
    shows: "billing_refund",
    address: async (demo) => `/workflows/new?copy=${await workflowId(demo)}`,
  },
  "/workflows/[id]": { shows: "billing_refund", address: async (demo) => `/workflows/${await workflowId(demo)}` },
  "/workflows/[id]/edit": {
    shows: "billing_refund",
    address: async (demo) => `/workflows/${await workflowId(demo)}/edit`,
  },
  "/workflows/runs/[id]": {
    shows: "Timeline",
    address: async ({ api }) => `/workflows/runs/${(await api("list_workflow_executions")).executions[0].execution_id}`,
  },
  "/authorize": { shows: "Helpdesk (sample)", address: consentRequest },
  "/device": { shows: "Sample Device", address: deviceRequest },
  "/sign-in": { shows: "Sample Sign-on", signedOut: true },
  "/forgot-password": { shows: "Forgot your password?", signedOut: true },
  "/reset-password": { shows: "Choose a new password", address: "/reset-password?token=none", signedOut: true },
  "/join": {
    shows: "Sample Company",
    address: async ({ change }) => (await change("invite_user", { email: `${randomUUID()}@example.com` })).link,
    signedOut: true,
  },
};
