import { existsSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import { ZipFile } from "yazl";
import { parsePath, SKILL_FILE } from "@/server/core/skills/format/paths";
import { readSkillFile } from "@/server/core/skills/format/skill-file";
import { Failure, isFailure } from "../failure";
import type { Gateway, OutputOf } from "../gateway/gateway";
import { patiently } from "../gateway/patiently";
import { note } from "../output/print";
import { withProgress } from "../output/progress";
import { marksOf, scanFolder, type Entries } from "./folder";
import { downloadEntries, findSkill, severalSkills, skillsNamed } from "./remote";
import { findTracking, saveTracking, type Tracking } from "./tracking";

export interface PushOptions {
  skill?: string;
  new?: true;
  force?: true;
  followLinks?: true;
  withEnv?: true;
}

export async function pushSkill(gateway: Gateway, folder: string, options: PushOptions) {
  const noSkill = new Failure("INVALID_ARGUMENTS", `${folder} has no ${SKILL_FILE}. Give a skill's own folder.`);
  if (!existsSync(join(folder, SKILL_FILE))) throw noSkill;
  const tracking = findTracking(gateway.url, folder);
  const followedLinks = options.followLinks ? "all" : "inside";
  const { entries, leftOut, copiedLinks } = scanFolder(folder, { followedLinks, known: tracking?.marks });
  const skillFile = entries.get(SKILL_FILE)?.bytes;
  if (!skillFile) throw noSkill;
  const local = { name: readSkillFile(skillFile).name, marks: marksOf(entries) };
  if (!options.withEnv) refuseNewEnvFiles(entries, tracking);

  const imported = await withProgress(`Pushing ${local.name}`, async () => {
    const target = options.new ? undefined : await findTarget(gateway, local, tracking, options);
    const input = { skill_id: target?.skill_id, expected_version: options.force ? undefined : target?.version };
    const file = { mediaType: "application/zip", bytes: await zipOf(entries) };
    return patiently(() => gateway.run("import_skill", input, file));
  }).catch((error: unknown) => {
    if (isFailure(error, "CONFLICT") && error.details.current_version)
      error.advise(`\`toolgate skills pull --into ${folder}\` keeps your edits. --force replaces the newer version.`);
    if (isFailure(error, "NOT_FOUND", "PERMISSION_DENIED") && tracking)
      error.advise("To make a skill of your own from this folder, add --new.");
    throw error;
  });
  const skill = imported as Extract<OutputOf<"import_skill">, { skill_id: string }>;
  saveTracking(gateway.url, folder, { ...skill, marks: local.marks });
  if (leftOut.length > 0) note(`Left out, as system files: ${leftOut.join(", ")}.`);
  if (copiedLinks.length > 0) note(`Sent copies in place of these links: ${copiedLinks.join(", ")}.`);
  for (const warning of skill.warnings) note(warning);
  return skill;
}

const envFile = /(^|\/)\.env(\.(?!(example|sample|template)$)[^/]+)?$/i;

/** Whoever the skill is shared with could read them, and its history would keep them. */
function refuseNewEnvFiles(entries: Entries, tracking: Tracking | undefined): void {
  const paths = [...entries].filter(([path, { bytes }]) => bytes && envFile.test(path) && !tracking?.marks.has(path));
  if (paths.length === 0) return;
  const message = `${paths.map(([path]) => path).join(", ")} may hold secrets, so nothing was sent.`;
  throw new Failure("INVALID_ARGUMENTS", `${message} Move that out of the folder, or add --with-env.`);
}

/** The skill that the folder is a version of, and the version that it builds on. Nothing, for a new skill. */
async function findTarget(
  gateway: Gateway,
  local: Pick<Tracking, "name" | "marks">,
  tracking: Tracking | undefined,
  { skill: given, force }: PushOptions,
): Promise<Pick<Tracking, "skill_id" | "version"> | undefined> {
  const chosen = given === undefined ? undefined : await findSkill(gateway, given);
  if (tracking && tracking.skill_id === (chosen ?? tracking).skill_id) {
    if (chosen || force || tracking.name === local.name) return tracking;
    const message = `This folder held the skill ${tracking.name}, and now holds ${local.name}.`;
    throw new Failure("CONFLICT", `${message} To rename it, add --skill ${tracking.skill_id}. Else add --new.`);
  }
  const namesakes = chosen
    ? [chosen]
    : (await skillsNamed(gateway, local.name)).filter(({ access }) => access !== "read");
  if (namesakes.length > 1) throw severalSkills(namesakes, "Add --new, or --skill with the id of one:");
  const [skill] = namesakes;
  if (!skill || force || isDeepStrictEqual(marksOf(await downloadEntries(gateway, skill)), local.marks)) return skill;
  const message = `The skill ${skill.name} differs from this folder, which was not pulled from it.`;
  const advice = "To replace its files, add --force: they stay in its history. To make a second skill, add --new.";
  throw new Failure("CONFLICT", `${message} ${advice}`, { skill_id: skill.skill_id });
}

function zipOf(entries: Entries): Promise<Buffer> {
  const zip = new ZipFile();
  for (const [path, { bytes, isExecutable }] of entries) {
    if (parsePath(path) !== path)
      throw new Failure("INVALID_ARGUMENTS", `${path} has a backslash, or a space at an end of its name. Rename it.`);
    if (bytes) zip.addBuffer(bytes, `skill/${path}`, { mode: isExecutable ? 0o100755 : 0o100644 });
    else zip.addEmptyDirectory(`skill/${path}`);
  }
  zip.end();
  return buffer(zip.outputStream);
}
