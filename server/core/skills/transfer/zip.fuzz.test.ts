import fc from "fast-check";
import { expect, test } from "vitest";
import { ToolgateError } from "@/server/platform/errors";
import { runs } from "@/test/support/fuzz";
import { skillFile, zipOf } from "@/test/support/zips";
import { checkSkillFiles, surveyZip } from "./survey-zip";
import { listZip } from "./zip-reader";

const contents = [skillFile("bread"), "Fold twice. ".repeat(20)];
const sample = zipOf([
  { name: "bread/SKILL.md", content: contents[0], flags: 8 },
  { name: "bread/notes/é.md", content: contents[1], flags: 0x800, mode: 0o100755 },
  { name: "bread/more", content: "notes", mode: 0o120777 },
]);

async function filesIn(zip: Buffer): Promise<string[]> {
  const { skills } = await checkSkillFiles(await surveyZip(await listZip(zip)));
  const entries = skills.flatMap(({ files }) => [...files.values()]);
  return Promise.all(entries.map(async (entry) => String(await entry.read())));
}

test("a damaged zip gives what was zipped, or a clear refusal", { timeout: 120_000 }, async () => {
  expect(await filesIn(sample)).toEqual([...contents, contents[1]]);
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 255));
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat(sample.length - 1)), byte), { minLength: 1, maxLength: 3 });
  const isRead = fc.asyncProperty(edits, async (list) => {
    const damaged = Buffer.from(sample);
    for (const [at, value] of list) damaged[at] = value;
    const files = await filesIn(damaged).catch((thrown: unknown) => {
      if (thrown instanceof ToolgateError) return [];
      throw thrown;
    });
    // A link whose mode is damaged is a file that holds its target's name.
    for (const file of files) expect([...contents, "notes"]).toContain(file);
  });
  await fc.assert(isRead, runs(1000));
});
