import { expect } from "@playwright/test";
import { noteTools, textResult, type FakeTool } from "../test/support/mcp-upstream";
import { audit } from "./support/audit";
import { test, visit } from "./support/fixtures";
import { button, fact, heading, pick, rowsOf } from "./support/locators";
import { addAgent, addNotes } from "./support/seed";

const print: FakeTool = {
  name: "print",
  description: "Print a note on paper.",
  readOnly: true,
  inputSchema: { type: "object", properties: { tray: { type: "integer" }, copies: { type: "integer" } } },
  run: ({ tray }) => (tray === 2 ? { ...textResult("The paper is jammed."), isError: true } : textResult("Printed.")),
};

test.use({ upstreamOptions: { tools: [...noteTools, print] } });

test("an admin searches the catalog, filters it, and searches as a member", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream);
  const agent = await addAgent(gateway);
  await rest(`PUT /users/${agent.id}/tools/notes_echo`, { enabled: false });
  for (let call = 0; call < 20; call++) await agent.call("notes_print", { tray: (call % 2) + 1 });

  await visit(page, "/tools");
  const [rows, search] = [rowsOf(page, "Tools"), page.getByRole("searchbox")];
  await expect(rows.first()).toContainText(/notes_print.*50% of 20.*Failing/);
  await page.getByLabel("Service", { exact: true }).selectOption("notes");
  await page.getByLabel("Success rate").selectOption("0.9");
  await expect(rows).toHaveCount(4);
  await page.getByLabel("Success rate").selectOption("0");
  await expect(rows).toHaveCount(5);

  await page.getByLabel("Service", { exact: true }).selectOption("");
  await search.fill("sue a plumber for negligence and perjury on paper");
  await expect(page.getByText("Probably nothing fits")).toBeVisible();
  await audit(page, "catalog-weak");
  await search.fill("say a message back");
  await expect(rows.first()).toContainText(/notes_echo.*Strong.*Ready/);
  await pick(page, "Search as", "Release bot");
  await expect(page).toHaveURL(new RegExp(`member=${agent.id}`));
  await expect(rows.filter({ hasText: "notes_echo" })).toHaveCount(0);

  await visit(page, `/tools?q=zzzqqq&member=${agent.id}`);
  await expect(page.getByText("No tool that this member may use")).toBeVisible();
  await button(page, "Clear search").click();
  await expect(rows.first()).toContainText("notes_print");
  await audit(page, "catalog");
});

test("the command menu finds a tool by its task, and its page tells how it has fared", async ({
  dashboard: page,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream);
  await rest("PATCH /services/notes/parameter-defaults", { defaults: { copies: 3 } });
  for (const tray of [1, 2]) await rest("POST /tools/call/notes_print", { arguments: { tray } });

  await visit(page, "/tools");
  await page.keyboard.press("Control+k");
  await page.getByRole("dialog").getByRole("combobox").fill("print on paper");
  await page
    .getByRole("dialog")
    .getByRole("option", { name: /^notes_print/ })
    .click();
  await expect(heading(page)).toHaveText("notes_print");
  await page.getByRole("tab", { name: "Usage" }).click();
  const usage = page.getByRole("tabpanel", { name: "Usage" });
  await expect(fact(usage, "Calls")).toHaveText("2, by 1 member");
  await expect(usage.getByRole("list", { name: "Common errors" })).toContainText("The paper is jammed.");
  await expect(usage.getByRole("list", { name: "Saved defaults" })).toContainText("copies = 3");
  await expect(usage).toContainText('"tray": 1');
  await audit(page, "tool-usage");
});
