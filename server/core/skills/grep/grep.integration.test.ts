import { expect, test } from "vitest";
import { connectMcp } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";
import { fileClient, skillFile } from "@/test/support/zips";

const scene = await startScene();
const { importZip } = fileClient(scene.url);
const { call } = await connectMcp(scene.url, operator.apiKey);
const { skill_id } = (
  await importZip({
    "SKILL.md": skillFile("baking", "Knead the Dough.\n"),
    "references/rye.md": "# Rye\r\nSour dough (48 h)\r\n",
    "references/copy.md": "# Rye\r\nSour dough (48 h)\r\n",
    "data/long.txt": `${"a".repeat(1_200_000)}dough${"b".repeat(1000)}\ndough`,
    "loaf.png": Buffer.from("\0dough"),
  })
).body;
const grep = (args: object) => call("grep_skill", { skill_id, ...args });
const placesOf = ({ matches }: any) => matches.map(({ path, line }: any) => `${path}:${line}`);
const everywhere = ["data/long.txt:1", "data/long.txt:2", "references/copy.md:2", "references/rye.md:2", "SKILL.md:6"];

test("searches every text file, cuts a long line around its match and says what it skipped", async () => {
  const found = await grep({ pattern: "dough" });
  expect(placesOf(found)).toEqual(everywhere);
  expect(found).toMatchObject({ truncated: false, text_files: 4, skipped_binary_files: 1 });
  expect(found.matches[0]).toMatchObject({ column: 1_200_001, text: expect.stringMatching(/^a{100}doughb{295}$/) });
  expect(found.matches.map((match: any) => match.text_truncated)).toEqual([true, ...Array(4).fill(undefined)]);
});

test("narrows by glob, letter case and plain text", async () => {
  expect(placesOf(await grep({ pattern: "h\\)$", path_glob: "references/r*.md" }))).toEqual(["references/rye.md:2"]);
  expect(placesOf(await grep({ pattern: "Dough", case_sensitive: true }))).toEqual(["SKILL.md:6"]);
  expect((await grep({ pattern: "(48", literal: true })).matches[0].text).toBe("Sour dough (48 h)");
  expect(await grep({ pattern: "a", path_glob: "*.py" })).toMatchObject({ matches: [], text_files: 0 });
});

test.each([
  [{ pattern: "(48" }, "`literal`"],
  [{ pattern: "(?=a)" }, "lookarounds"],
  [{ pattern: "a{1000}".repeat(6) }, "repeats too much"],
  [{ pattern: "a", path_glob: "{a" }, "path_glob"],
  [{ pattern: "a", cursor: "nonsense" }, "cursor"],
])("refuses %j", async (args, words) => {
  expect((await grep(args)).error).toMatchObject({ fault: "caller", message: expect.stringContaining(words) });
});

test("pages by a cursor, which a change to the skill ends", async () => {
  const pages = [await grep({ pattern: "dough", limit: 1 })];
  while (pages.at(-1).truncated)
    pages.push(await grep({ pattern: "dough", limit: 2, cursor: pages.at(-1).next_cursor }));
  expect(pages.flatMap(placesOf)).toEqual(everywhere);
  await call("create_skill_folder", { skill_id, path: "new" });
  expect((await grep({ pattern: "dough", cursor: pages[0].next_cursor })).error.code).toBe("CURSOR_EXPIRED");
});
