import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { collisionKey, parsePath } from "./paths";
import { readSkillFile, writeSkillFile } from "./skill-file";
import { isSlug, slugOf } from "./slug";

const read = (text: string) => readSkillFile(Buffer.from(text));
const withHeader = (...lines: string[]) => ["---", ...lines, "---", "", "# Baking", "Knead.", ""].join("\n");
const clean = withHeader("name: baking", "description: Bake bread. Use for loaves.");
const baking = { name: "baking", summary: "Bake bread. Use for loaves.", instructions: "# Baking\nKnead.\n" };
const windows = (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`;

describe("reading SKILL.md", () => {
  const folded = withHeader("name: baking", "description: >", "  Bake bread.", "  Use for loaves.");
  test.each([
    ["clean", clean],
    ["Windows line ends and a byte-order mark", windows(clean)],
    ["a folded description", folded],
    ["all three", windows(folded)],
    ["a literal description", withHeader("name: baking", "description: |", "  Bake bread. Use for loaves.")],
    ["a wrapped description", withHeader("name: baking", "description: Bake bread.", "  Use for loaves.")],
    [
      "quotes and comments",
      withHeader("# Ours", "name: 'baking' # Short", `description: "Bake bread. Use for loaves."`),
    ],
    ["a blank first line and trailing spaces", `\n${clean.replaceAll("---", "--- ")}`],
    ["an argument hint that is not YAML", clean.replace("name:", "argument-hint: [flour] [water]\nname:")],
  ])("%s gives the same skill", (_, text) => expect(read(text)).toMatchObject(baking));

  test("UTF-16 gives the same skill", () => {
    expect(readSkillFile(Buffer.from(windows(clean), "utf16le"))).toMatchObject(baking);
  });

  test.each([
    ["Plan meals. Use for: menus", "Plan meals. Use for: menus"],
    ["Use for: the cook's #1 dish: soup", "Use for: the cook's #1 dish: soup"],
    ["Use for:", "Use for:"],
    ["Plan meals. Use for: menus\n  and lists", "Plan meals. Use for: menus and lists"],
    ["Plan meals.\n  Use for: menus", "Plan meals. Use for: menus"],
    ["`make` runs it", "`make` runs it"],
    ["[Beta] Plans meals", "[Beta] Plans meals"],
    ["007", "007"],
  ])("the unquoted description %j is read whole", (value, summary) => {
    const text = withHeader("name: meals", `description: ${value}`, "license: MIT");
    expect(read(text)).toMatchObject({ summary, frontMatter: { license: "MIT" } });
    expect(read(windows(text)).summary).toBe(summary);
  });

  const bomb = ["a", "b", "c", "d", "e", "f"].map(
    (key, level, keys) =>
      `${key}: &${key} [${Array(9)
        .fill(level ? `*${keys[level - 1]}` : "x")
        .join(", ")}]`,
  );
  test.each([
    ["no front matter", "# Baking\n", 1],
    ["no closing line", "---\nname: a\ndescription: b\n", 1],
    ["an unclosed quote", withHeader("name: a", 'description: "b', "license: MIT"), 3],
    ["an unclosed list", withHeader("name: a", "description: b", "tags: [a, b", "license: MIT"), 4],
    ["an unclosed list after a mended line", withHeader("name: a", "description: b: c", "tags: [a, b"), 4],
    ["a field indented by mistake", withHeader("name: a", "description: b", "  license: MIT"), 3],
    ["a line that is no field", withHeader("name: a", "description: b", "just words"), 4],
    ["a pasted no-break space", withHeader("name: a", "description:\u00a0b"), 3],
    ["a NUL", `${clean}\0`, 8],
    ["a repeated field", withHeader("name: a", "description: b", "name: c"), 4],
    ["an empty description", withHeader("name: a", "description:"), 3],
    ["a list for a name", withHeader("description: b", "name: [a]"), 3],
    ["an alias bomb", withHeader("name: a", "description: b", ...bomb), 7],
    ["an alias of itself", withHeader("name: a", "description: b", "c: &c [*c]"), 4],
    ["endless nesting", withHeader("name: a", "description: b", `c: ${"{".repeat(30_000)}`), 4],
  ])("%s is refused with its line", (_, text, line) => {
    expect(() => read(text)).toThrow(`SKILL.md, line ${line}: `);
  });

  test("text in another encoding is refused with its line", () => {
    expect(() => readSkillFile(Buffer.from(`${clean}Café`, "latin1"))).toThrow("line 8: the text is not UTF-8");
  });
});

describe("writing SKILL.md", () => {
  const lived = withHeader(
    "# Keep me",
    "name: baking # And me",
    "description: >",
    "  Bake bread.",
    "  Use for loaves.",
    "metadata:",
    "    author:   'ours'",
    "x-tools: [a,   b]",
  );
  const edit = (text: string, change: object) =>
    Buffer.from(writeSkillFile(Buffer.from(text), { ...baking, ...change })).toString();

  test("changes only what was edited", () => {
    for (const style of [String, windows]) {
      expect(edit(style(lived), {})).toBe(style(lived));
      expect(edit(style(lived), { instructions: "Rest.\n" })).toBe(style(lived.replace("# Baking\nKnead", "Rest")));
      expect(edit(style(lived), { summary: "Rye" })).toBe(style(lived.replace(/>\n.*\n.*/, "Rye")));
      expect(edit(style(lived), { name: "Rye bread" })).toBe(
        style(lived.replace("baking", "rye-bread").replace("author", "toolgate-name: Rye bread\n    author")),
      );
    }
  });

  test("a name edited by hand wins over the free name", () => {
    expect(read(edit(clean, { name: "Rye bread" }).replace("rye-bread", "spelt")).name).toBe("spelt");
  });

  test("any text reads back exactly, from a valid skill", () => {
    const pieces = ["---", "\n", "\r\n", "\r", ": ", " #", "'", '"', "\\", " ", "\ufeff", "no", "周报", "a", "1", "\t"];
    const text = fc
      .oneof(fc.string({ unit: fc.constantFrom(...pieces) }), fc.string({ unit: "binary" }))
      .filter((value) => !value.includes("\0"));
    const filled = text.filter((value) => value.trim() !== "");
    const starts = [
      lived,
      windows(lived),
      "---\n{name: a, description: b}\n---",
      "---\n  name: a\n  description: b\n---\nc",
      withHeader("name: a", "description: Use for: b", "metadata: {a: b}"),
      withHeader("description: b", "metadata:", "name: a"),
    ];
    const skills = fc.array(fc.record({ name: filled, summary: filled, instructions: text }), { maxLength: 3 });
    const property = fc.property(fc.constantFrom(undefined, ...starts), skills, (start, edits) => {
      let bytes: Uint8Array | undefined = start === undefined ? undefined : Buffer.from(start);
      for (const skill of edits) {
        bytes = writeSkillFile(bytes, skill);
        expect(readSkillFile(bytes)).toMatchObject({ ...skill });
        const [, header = ""] = Buffer.from(bytes)
          .toString()
          .split(/^\ufeff?---\r?$/m);
        expect(parseYaml(header)).toMatchObject({ name: slugOf(skill.name), description: skill.summary });
        expect(isSlug(slugOf(skill.name))).toBe(true);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  });

  test("a folder's name stays readable, and tells names in other scripts apart", () => {
    expect(["Weekly report", "Café d’été"].map(slugOf)).toEqual(["weekly-report", "cafe-dete"]);
    expect(slugOf("周报 v2")).toMatch(/^v2-[0-9a-f]{8}$/);
    expect(slugOf("周报")).not.toBe(slugOf("月报"));
  });
});

describe("paths", () => {
  test.each([" ./a//b.md ", "a\\b.md", "a/./b.md/"])("%j is forgiven", (path) =>
    expect(parsePath(path)).toBe("a/b.md"),
  );

  test.each([
    ...["", ".", "..", "a/../../b", "a\\..\\b", "/etc/passwd", "C:\\a", "C:a", "\\\\host\\a", "a\0b", "a\u202eb"],
    ...["CON", "a/nul.txt", "com1.md", "a./b", "a /b", "a.", "a?", "a|b", ".git/config", "x/.GIT"],
    ...["é".repeat(128), "a/".repeat(33), `${"a".repeat(200)}/`.repeat(6)],
  ])("%j is refused", (path) => expect(() => parsePath(path)).toThrow("The path "));

  test.each([
    ["Guide.md", "guide.MD"],
    ["caf\u00e9", "cafe\u0301"],
    ["straße", "STRASSE"],
    ["ΟΔΟΣ", "οδοσ"],
  ])("%j collides with %j", (a, b) => expect(collisionKey(a)).toBe(collisionKey(b)));
});
