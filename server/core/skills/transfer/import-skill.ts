import { setImmediate as yieldToCalls } from "node:timers/promises";
import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { limits } from "@/server/platform/limits";
import { quoted, shorten } from "@/server/platform/text";
import { uploadField } from "../../operations/files";
import { adds, defineOperation, type OperationContext } from "../../operations/operation";
import { expectedVersionField, skillIdField, writesSkills } from "../fields";
import { SKILL_FILE } from "../format/paths";
import { hostLimits } from "../hints/format-rules";
import { type OpenSkill, openSkill } from "../open-skill";
import { createSkills, type NewEntry, replaceFiles, writeFile } from "../store";
import { describeSkill, skillView } from "../views";
import { Turns } from "../work/turns";
import { isServed } from "./served-skills";
import {
  checkSkillFiles,
  ignoredReasons,
  placeInZip,
  surveyZip,
  type ZipContents,
  type ZippedSkill,
} from "./survey-zip";
import { curlAdvice, withUpload } from "./uploads";
import { listZip } from "./zip-reader";

const MAX_LISTED_IGNORED = 200;

const importTurns = new Turns("imports", 4);

const report = z.object({
  ignored: z
    .array(z.object({ path: z.string(), reason: z.enum(ignoredReasons) }))
    .describe(`The first ${MAX_LISTED_IGNORED} of the zip's files that are in no imported skill.`),
  ignored_count: z.int(),
  warnings: z.array(z.string()),
});

const importOutput = z.union([skillView.extend(report.shape), report.extend({ skills: z.array(skillView) })]);

export type ImportAnswer = z.output<typeof importOutput>;

function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

const importInput = z.strictObject({
  file: uploadField,
  skill_id: skillIdField
    .optional()
    .describe(`Makes a revision of this skill: a zip replaces all of its files, and a ${SKILL_FILE} only that one.`),
  expected_version: expectedVersionField,
  skip_invalid: z
    .boolean()
    .default(false)
    .describe(`Of several skills, leaves out those with a faulty ${SKILL_FILE}, link or file name, and warns of each.`),
  name_encoding: z
    .string()
    .refine(isEncoding, "must name an encoding, such as gbk, shift_jis or ibm866")
    .optional()
    .describe("Of the names in a zip that an older Windows made, such as gbk."),
});

type ImportInput = z.output<typeof importInput>;

interface Imported extends Pick<ZipContents, "ignored" | "warnings"> {
  skills: OpenSkill[];
}

export const importSkill = defineOperation({
  name: "import_skill",
  description: `Import a zip of one or more skill folders, or one ${SKILL_FILE}: all of it, or nothing. Several are answered as \`skills\`.`,
  route: "POST /skills/import",
  input: importInput,
  output: importOutput,
  takesFile: ["application/zip", "text/markdown"],
  maxRequestBytes: limits.importRequestBytes,
  ...writesSkills,
  billable: true,
  annotations: adds,
  async run(context, input): Promise<ImportAnswer> {
    if (input.expected_version && !input.skill_id) throw invalidArgument("expected_version", "needs a `skill_id`");
    const { skills, ignored, warnings } = await withUpload(input.file, (bytes) =>
      // Browsers and curl name all sorts of media types, so the bytes decide.
      bytes.toString("latin1", 0, 2) === "PK" ? importZip(context, input, bytes) : importText(context, input, bytes),
    );
    if (!input.skill_id) warnings.push(...(await warnOfNamesakes(context, skills)));
    warnings.push(...(await warnOfUnserved(skills)));
    const views = [];
    for (const open of skills) views.push(await describeSkill(context, open, skills.length === 1));
    const answer = views.length === 1 && views[0] ? views[0] : { skills: views };
    return { ...answer, ignored: ignored.slice(0, MAX_LISTED_IGNORED), ignored_count: ignored.length, warnings };
  },
});

async function importText(context: OperationContext, input: ImportInput, bytes: Buffer): Promise<Imported> {
  const refuse = (fault: string) => new ToolgateError("INVALID_ARGUMENTS", `The body ${fault}`);
  const start = bytes.toString("latin1", 0, 1024);
  if (bytes.length === 0) throw refuse(`is empty. ${curlAdvice}`);
  if (start.startsWith("---name:") || start.startsWith("---description:"))
    throw refuse(`has lost its line ends. ${curlAdvice}`);
  const mayBeText = /^(\xff\xfe|\xfe\xff)/.test(start) || start.slice(0, 16).includes("---");
  if (!mayBeText && (start.includes("\0") || input.file.mediaType.includes("zip")))
    throw refuse(`is neither a zip nor a ${SKILL_FILE}. ${curlAdvice}`);

  const file = { path: SKILL_FILE, bytes };
  const target = input.skill_id && (await openSkill(context, input.skill_id, "edit"));
  const skills = target
    ? [await writeFile(context, target, { ...file, expectedVersion: input.expected_version })]
    : await createSkills(context, [[file]], { action: "import" });
  return { skills, ignored: [], warnings: [] };
}

async function importZip(context: OperationContext, input: ImportInput, bytes: Buffer): Promise<Imported> {
  const surveyed = await surveyZip(await listZip(bytes, input.name_encoding));
  const count = surveyed.skills.length + surveyed.faults.length;
  if (input.skill_id && count > 1)
    throw invalidArgument("skill_id", `takes a zip of one skill, and this one holds ${count} skills`);

  return importTurns.take(context, async () => {
    const { skills, faults, ignored, warnings } = await checkSkillFiles(surveyed);
    const [fault] = faults;
    if (fault && skills.length === 0) throw fault;
    if (fault && !input.skip_invalid) {
      const advice = `${skills.length} of the zip's ${count} skills can be imported without it, with \`skip_invalid\`.`;
      const details = { ...fault.details, valid_skills: skills.length };
      throw new ToolgateError(fault.code, `${fault.message} ${advice}`, details);
    }
    warnings.push(...faults.map(({ message }) => `A skill was left out. ${message}`));
    return { skills: await storeZipped(context, input, skills), ignored, warnings };
  });
}

async function storeZipped(context: OperationContext, input: ImportInput, zipped: ZippedSkill[]): Promise<OpenSkill[]> {
  let currentRoot = "";
  async function* entriesOf({ root, files, folders }: ZippedSkill): AsyncGenerator<NewEntry> {
    currentRoot = root;
    yield* folders.map((path) => ({ path }));
    for (const [path, entry] of files) yield { path, bytes: await entry.read(), executable: entry.executable };
  }
  try {
    if (!input.skill_id) return await createSkills(context, zipped.map(entriesOf), { action: "import" });
    const target = await openSkill(context, input.skill_id, "edit");
    return [await replaceFiles(context, target, entriesOf(zipped[0] as ZippedSkill), input.expected_version)];
  } catch (error) {
    throw error instanceof ToolgateError ? placeInZip(currentRoot, error) : error;
  }
}

const listOf = (names: string[]) => shorten(quoted([...new Set(names)]), 500);

/** Whoever imports a skill again may have meant to update it. */
async function warnOfNamesakes({ rows, caller }: OperationContext, made: OpenSkill[]): Promise<string[]> {
  const alike = await rows.skill.findMany({
    where: { ownerId: caller.member.id, name: { in: made.map(({ skill }) => skill.name) } },
    select: { name: true },
  });
  const seen = new Set<string>();
  const repeated = alike.map(({ name }) => name).filter((name) => seen.has(name) || !seen.add(name));
  if (repeated.length === 0) return [];
  const advice = "To update a skill instead, import it on its page, or with its `skill_id`.";
  return [`You now have more than one skill named ${listOf(repeated)}. ${advice}`];
}

async function warnOfUnserved(made: OpenSkill[]): Promise<string[]> {
  const names: string[] = [];
  for (const open of made) {
    if (!(await isServed(open))) names.push(open.skill.name);
    await yieldToCalls();
  }
  if (names.length === 0) return [];
  const cause = `Hosts refuse a skill that breaks the format or has over ${hostLimits}, and a skill's hints say which.`;
  return [`MCP's skills extension leaves out ${listOf(names)}. ${cause} The skill tools still serve it.`];
}
