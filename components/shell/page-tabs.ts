import { msg, type Message } from "@/components/i18n/message";
import type { Standing } from "./viewer";

interface PageTab {
  query: string;
  label: Message;
  /** What it takes beyond its page. */
  action?: Standing;
}

/** By page, the tabs that the command menu reaches from anywhere. A page opens on its first, so that is left out. */
export const pageTabs: Partial<Record<string, PageTab[]>> = {
  "/connections": [{ query: "tab=everyone", label: msg("Who has connected what"), action: "connections:Read" }],
  "/workflows": [{ query: "tab=runs", label: msg("Runs|list") }],
  "/context": [{ query: "tab=merged", label: msg("What agents get") }],
  "/approvals": [
    { query: "view=past", label: msg("History") },
    { query: "view=mine", label: msg("Your requests") },
  ],
  "/alerts": [
    { query: "tab=settings", label: msg("Settings") },
    { query: "tab=webhooks", label: msg("Webhooks") },
  ],
  "/spending": [
    { query: "tab=ledger", label: msg("Ledger") },
    { query: "tab=wallets", label: msg("Credits and limits"), action: "spending:Read" },
    { query: "tab=prices", label: msg("Prices"), action: "spending:Read" },
    { query: "tab=funding", label: msg("Funding"), action: "spending:Read" },
  ],
  "/access": [{ query: "tab=tool", label: msg("A tool, at one moment"), action: "audit:Read" }],
  "/consent-rules": [{ query: "tab=webhooks", label: msg("Webhooks") }],
  "/directory": [
    { query: "source=registry", label: msg("MCP Registry") },
    { query: "source=apis", label: msg("APIs.guru") },
  ],
  "/search": [
    { query: "tab=meaning", label: msg("Meaning") },
    { query: "tab=learning", label: msg("Learning") },
  ],
  "/settings": [
    { query: "tab=access", label: msg("Tool access"), action: "tool-permissions:Read" },
    { query: "tab=actions", label: msg("Management actions"), action: "policies:Read" },
  ],
};
