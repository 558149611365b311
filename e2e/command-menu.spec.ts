import { expect, type Page } from "@playwright/test";
import { signInAs, test, visit } from "./support/fixtures";
import { heading } from "./support/locators";
import { addGroup, addNotes, addPerson } from "./support/seed";
import { routes } from "./support/tour";

// Each is a step of something else: signing in, consenting, or writing a policy or a workflow.
const steps = /^\/(sign-in|setup|join|authorize|device|\w+-password|policies\/edit|workflows\/new)/;
const places = routes.filter((route) => !route.includes("[") && !steps.test(route));

const optionsUnder = (page: Page, group: string) =>
  page.getByRole("group", { name: group, exact: true }).getByRole("option");

async function search(page: Page, text: string) {
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("dialog").getByRole("combobox").fill(text);
}

async function listOptions(page: Page, text: string) {
  await search(page, text);
  const options = await optionsUnder(page, "Go to").evaluateAll((all) =>
    all.map((option) => ({ label: option.textContent, href: option.getAttribute("data-value")! })),
  );
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  return options;
}

async function choose(page: Page, group: string, label: string) {
  await search(page, label);
  await optionsUnder(page, group).filter({ hasText: label }).first().click();
}

for (const role of ["operator", "member"]) {
  test(`the ${role}'s command menu has every page and tab that opens for them, and no other`, async ({
    page,
    gateway,
  }) => {
    await signInAs(page, gateway.url, role === "member" ? (await addPerson(gateway)).login : undefined);
    await visit(page, "/");
    const [pages, tabs] = [await listOptions(page, ""), await listOptions(page, "›")];

    const opened = [];
    const otherTabs = [];
    for (const path of places) {
      // The server draws a page whole, so its text says whether it opens and which tabs it has.
      const shown = await page.evaluate(async (address) => {
        const sent = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
        // The choice of a client is no part of the page.
        const unselected = ":not([aria-label=Client]) > [role=tab][aria-selected=false]";
        const names = [...sent.querySelectorAll(unselected)].map((tab) => tab.textContent);
        return { title: sent.querySelector("h1")!.textContent, names };
      }, path);
      if (shown.title !== "You can't open this page") opened.push(path);
      otherTabs.push(...shown.names.map((name) => `${path} › ${name}`));
    }
    expect(pages.map(({ href }) => href).toSorted()).toEqual(opened.toSorted());
    const offeredTabs = tabs.map(({ href, label }) => label.replace(/^[^›]+/, `${href.split("?")[0]} `));
    expect(offeredTabs.toSorted()).toEqual(otherTabs.toSorted());

    for (const { label, href } of tabs) {
      await choose(page, "Go to", label);
      await expect(page).toHaveURL(href);
      await expect(page.getByRole("tab", { selected: true })).toHaveText(label.split(" › ")[1]!);
    }
  });
}

test("the command menu finds things by name, and then the tabs of their pages", async ({
  dashboard: page,
  gateway,
  rest,
  upstream,
}) => {
  await addNotes(rest, upstream);
  await addGroup(rest, [(await addPerson(gateway)).id]);
  await rest("POST /skills", { name: "weekly-report", description: "Write the report.", body: "Write it." });
  await rest("POST /workflows", { name: "Morning list", steps: [{ tool_name: "notes_list", arguments: {} }] });
  await visit(page, "/keys");
  for (const [group, name, tab] of [
    ["Services", "notes", "Health"],
    ["Tools", "notes_create", "Schema"],
    ["Members", "Test member", "Keys"],
    ["Groups", "Support", "History"],
    ["Skills", "weekly-report", "History"],
    ["Workflows", "Morning list", "Sharing"],
  ] as const) {
    await choose(page, group, name);
    await expect(heading(page)).toHaveText(name);
    const names = await page.getByRole("tab").allTextContents();
    await search(page, "");
    await expect(optionsUnder(page, "On this page")).toHaveText(names);
    await optionsUnder(page, "On this page").filter({ hasText: tab }).click();
    await expect(page.getByRole("tab", { name: tab, selected: true })).toBeFocused();
  }
});
