import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { configurationFile } from "@/server/core/configuration/file-schema";
import { signIn, trpcClient } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";
import { notRun } from "./not-run";
import { pageSetups, type Replacements } from "./page-setups";
import { readPages, root, type Block, type Page } from "./pages";
import { newReader, serverCommand } from "./reader";
import { startExampleApi } from "./stand-ins";

// A demo calls nothing beyond this machine, whatever an example names.
const confined = { TOOLGATE_DEMO: "true" };
const { gateway } = await startScene({ env: confined });
const dashboard = trpcClient(gateway.url, await signIn(gateway.url));
const api = await startExampleApi();
afterAll(() => api.stop());

const pages = readPages().filter(({ path }) => path !== "CHANGELOG.md");
const blocks = pages.flatMap((page) => page.blocks);

const isGuide = (place: string) => /^(README|docs\/(guides\/|clients|moving-from))/.test(place);
const leavesOut = ([page, text]: string[], block: Block) =>
  (page === "*" || block.place.startsWith(`${page}:`)) && block.text.includes(text);
const isRun = (block: Block) => block.language === "sh" && !notRun.some((entry) => leavesOut(entry, block));
const startsServer = ({ text }: Block) => /npm start( +#.*)?$/.test(text);
const scriptsOf = (page: Page) => page.blocks.filter((block) => isRun(block) && !startsServer(block));

const missingPrograms = ["curl", "jq", "zip", "unzip"].filter((name) => spawnSync(name, ["-h"]).error);
const lacksProgram = (page: Page) =>
  !process.env.CI && scriptsOf(page).some(({ text }) => missingPrograms.some((name) => text.includes(`${name} `)));

function filledIn(text: string, replacements?: Replacements) {
  const local = text.replace(/(http:\/\/)?localhost:3000/g, gateway.url);
  return Object.entries(replacements ?? {}).reduce((script, [from, to]) => script.replaceAll(from, () => to), local);
}

for (const page of pages.filter((one) => scriptsOf(one).length > 0)) {
  test.skipIf(lacksProgram(page))(page.path, async () => {
    const reader = await newReader(gateway, dashboard);
    const replacements = await pageSetups[page.path]?.(reader, api.origin);
    let printed = "";
    for (const block of page.blocks) {
      if (scriptsOf(page).includes(block)) printed = await reader.run(filledIn(block.text, replacements));
      // In a guide, JSON is a part of what the block before it prints.
      else if (block.language === "json" && isGuide(block.place))
        expect(JSON.parse(printed), block.place).toMatchObject(JSON.parse(block.text));
    }
  });
}

test.each(blocks.filter((block) => isRun(block) && startsServer(block)))("$place starts a server", async ({ text }) => {
  const command = ["bash", "-c", text.replace("npm start", `exec ${serverCommand}`)];
  const started = await startGateway({ command, unclaimed: true, env: confined });
  await started.stop();
  expect(Boolean(started.setupLink)).toBe(!text.includes("TOOLGATE_INIT"));
});

test("JSON and YAML parse, and a configuration file fits its schema", () => {
  for (const { language, text, place } of blocks) {
    // Some show one member of an answer.
    if (language === "json") expect(() => JSON.parse(text.startsWith('"') ? `{${text}}` : text), place).not.toThrow();
    if (language === "yaml" && "services" in parse(text))
      expect(configurationFile.safeParse(parse(text)).error?.issues, place).toBeUndefined();
  }
});

test("no block escapes by its language", () => {
  const others = blocks.filter(
    (block) => !["sh", "json"].includes(block.language) && !notRun.some((entry) => leavesOut(entry, block)),
  );
  const escaped = others.filter(({ place, text }) => isGuide(place) || /^(curl|toolgate|npm) /m.test(text));
  expect(escaped.map(({ place }) => place)).toEqual([]);
});

test("each reason and setup is still needed, and the tests that they name exist", () => {
  expect(notRun.filter((entry) => !blocks.some((block) => leavesOut(entry, block)))).toEqual([]);
  const named = notRun.flatMap(([, , reason]) => reason.match(/\S+\.(test|spec)\.ts/g) ?? []);
  expect(named.filter((path) => !existsSync(join(root, path)))).toEqual([]);
  const run = pages.filter((page) => scriptsOf(page).length > 0).map(({ path }) => path);
  expect(Object.keys(pageSetups).filter((path) => !run.includes(path))).toEqual([]);
});
