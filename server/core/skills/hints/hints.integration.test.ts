import { expect, test } from "vitest";
import { startScene } from "@/test/support/scene";
import { fileClient, skillFile } from "@/test/support/zips";

const { url, admin, created } = await startScene();
const { importZip } = fileClient(url);

async function hintsOf(files: Record<string, string>) {
  const { skill_id } = (await importZip(files)).body;
  const { hints } = (await admin(`GET /skills/${skill_id}/hints`)).body;
  return hints.map(({ path, line, severity, message }: any) => `${path}:${line} ${severity} ${message}`);
}
const starting = (...starts: string[]) => starts.map((start) => expect.stringContaining(start));

test("each break of the format is a hint at its line", async () => {
  const header = ["name: Rye Bread", "description: Use for: rye", "metadata: {version: 2}", "colour: brown"];
  expect(await hintsOf({ "SKILL.md": `---\n${header.join("\n")}\n---\n` })).toEqual(
    starting(
      "SKILL.md:3 error This is not valid YAML",
      'SKILL.md:2 error "name" must be',
      'SKILL.md:4 error "metadata" must',
      'SKILL.md:5 warning The format has no field "colour"',
      "SKILL.md:6 warning The skill has no instructions",
      "SKILL.md:1 warning MCP's skills extension leaves out",
    ),
  );
});

test("a link to a missing file is a hint, and no other link is", async () => {
  const body = [
    "[a](references/my%20guide.md#top) [b](./references/) [c](https://example.com/x.md) [d](#here) [e]({URL})",
    "![gone](assets/gone.png)",
    "[case](references/My%20Guide.md)",
    "Run `scripts/gone.py`, not `other/thing.py`.",
    "```\n[example](nowhere.md)\n```",
  ];
  const files = {
    "SKILL.md": skillFile("baking", body.join("\n")),
    "references/my guide.md": "[up](../SKILL.md) [from the top](SKILL.md)\n[out](../../other/SKILL.md)",
  };
  expect(await hintsOf(files)).toEqual(
    starting(
      'SKILL.md:7 warning The skill has no "assets/gone.png"',
      'SKILL.md:8 warning "references/My Guide.md" is spelled "references/my guide.md"',
      'SKILL.md:9 warning The skill has no "scripts/gone.py"',
      'references/my guide.md:2 warning "../../other/SKILL.md" is outside',
    ),
  );
});

test("a draft is checked without being saved", async () => {
  const { skill_id } = await created("POST /skills", {
    name: "Weekly report",
    description: "For: Fridays",
    body: "Go",
  });
  const draft = { path: "SKILL.md", content: '---\nname: a\ndescription: "b\n---\n[c](d.md)' };
  expect((await created(`POST /skills/${skill_id}/hints`, draft)).hints).toMatchObject([
    { line: 3, severity: "error" },
    { line: 5, severity: "warning" },
  ]);
  expect((await admin(`GET /skills/${skill_id}/hints`)).body).toEqual({ hints: [], truncated: false });
});
