import { expect } from "@playwright/test";
import { signIn, trpcClient } from "../test/support/clients";
import { sellerAddress, startSeller } from "../test/support/x402-seller";
import { audit } from "./support/audit";
import { refusedRequest, signInAs, test, visit } from "./support/fixtures";
import { button, fact, pick, rowsOf } from "./support/locators";
import { addNotes, addPerson } from "./support/seed";

test("an admin prices a tool, grants credits and sets a limit, and a member sees only their own", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
  expectedErrors,
}) => {
  expectedErrors.push(refusedRequest(403));
  await addNotes(rest, upstream, { default_access: "everyone" });
  const member = await addPerson(gateway);
  const [main, dialog] = [page.getByRole("main"), page.getByRole("dialog")];
  const openTab = (name: string) => page.getByRole("tab", { name }).click();

  await visit(page, "/spending");
  await expect(main.getByText("Nothing was spent")).toBeVisible();

  await openTab("Prices");
  await button(main, "Price a tool").click();
  await pick(page, "Choose a tool", "notes_list");
  await dialog.getByLabel("Price per call").fill("0.29");
  await button(dialog, "Save").click();
  await expect(rowsOf(page, "Prices")).toContainText(["$0.29"]);
  await expect(dialog).toHaveCount(0);

  await openTab("Credits and limits");
  const wallet = rowsOf(page, "Credits and limits").filter({ hasText: "Test member" });
  await button(wallet, "Grant for Test member").click();
  await dialog.getByLabel("Amount").fill("5");
  await dialog.getByLabel("Note").fill("For the trial");
  await button(dialog, "Grant credits").click();
  await expect(dialog).toHaveCount(0);
  await button(wallet, "Limits for Test member").click();
  await dialog.getByLabel("Per day").fill("2");
  await button(dialog, "Save").click();
  await expect(dialog).toHaveCount(0);
  await expect(wallet).toContainText("$5.00");
  await expect(wallet).toContainText("of $2.00");
  await button(main, "Grant to several").click();
  await button(dialog, "Select the 2 listed").click();
  await dialog.getByLabel("Amount for each").fill("1");
  await button(dialog, "Grant credits").click();
  await expect(rowsOf(page, "Credits and limits")).toContainText(["$1.00", "$6.00"]);
  await visit(page, "/history?type=spending");
  await expect(rowsOf(page, "Changes")).toContainText([
    "limits of Test member: Per day $2.00",
    "Granted $5.00 of credits to Test member",
  ]);
  // Anew, so that no toast fades while it is checked.
  await visit(page, "/spending?tab=wallets");
  await audit(page, "spending-wallets");

  const asMember = trpcClient(gateway.url, await signIn(gateway.url, member.login));
  await asMember.mutate("execute_tool", { tool_name: "notes_list", arguments: {} });
  await visit(page, "/spending");
  await expect(rowsOf(page, "Spend by member")).toContainText([/Test member\s*\$0\.29/]);
  await expect(rowsOf(page, "Spend by tool")).toContainText(["notes_list"]);
  await audit(page, "spending-spend");

  await signInAs(page, gateway.url, member.login);
  await visit(page, "/spending?tab=ledger");
  await expect(page.getByRole("tab")).toHaveText(["Spend", "Ledger"]);
  await expect(main.getByRole("link", { name: "Your credits" })).toContainText("$5.71");
  await expect(rowsOf(page, "Ledger")).toContainText(["notes_list", "For the trial"]);
  await audit(page, "spending-ledger");
  await button(main, "Your limits").click();
  await dialog.getByLabel("Per day").fill("3");
  await button(dialog, "Save").click();
  await expect(dialog.getByRole("alert")).toContainText("You can only lower your own");
  await dialog.getByLabel("Per day").fill("1");
  await button(dialog, "Save").click();
  await expect(dialog).toHaveCount(0);
  await expect(main.getByText("of $1.00")).toBeVisible();
  await button(main, "Add funds").click();
  await expect(dialog.getByText("Not set up")).toHaveCount(2);
});

test("an owner sets up the wallet, lets a service be paid, reads the receipt and withdraws", async ({
  dashboard: page,
  rest,
}) => {
  const seller = await startSeller();
  await rest("POST /services", { name: "quotes", ...seller.apiService });
  const [main, dialog] = [page.getByRole("main"), page.getByRole("dialog")];

  await visit(page, "/spending?tab=funding");
  await button(main, "Set up a wallet").click();
  await dialog.getByLabel("Network").selectOption("Base Sepolia (test)");
  await button(dialog, "Set up").click();
  await expect(fact(main, "Network")).toHaveText("Base Sepolia (test)");

  await visit(page, "/services/quotes?tab=settings");
  await button(main, "Turn on payments").click();
  await dialog.getByLabel("Highest price").fill("0.05");
  await button(dialog, "Save").click();
  await expect(dialog).toHaveCount(0);
  await expect(main.getByText("On, up to $0.05")).toBeVisible();

  const { execution_id } = (await rest("POST /tools/call/quotes_get_quote", { arguments: {} })).body;
  await seller.stop();
  await visit(page, `/logs?live=false&peek=${execution_id}`);
  await expect(fact(page.locator("body"), "Transaction")).toContainText(seller.chain.transfers[0]!.transaction);
  await audit(page, "spending-receipt");

  await visit(page, "/spending?tab=funding");
  await expect(rowsOf(page, "Paid services")).toContainText(["quotes"]);
  await audit(page, "spending-funding");
  await button(main, "Withdraw").click();
  await dialog.getByLabel("To the address").fill(sellerAddress);
  await dialog.getByLabel("Amount in USDC").fill("1.5");
  await button(dialog, "Sign the transfer").click();
  await expect(dialog.getByRole("group", { name: "Command that submits" })).toContainText("1500000");
  await audit(page, "spending-withdrawal");
});
