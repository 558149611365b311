import { setImmediate as yieldToCalls } from "node:timers/promises";
import { ToolgateError } from "@/server/platform/errors";
import { megabyte } from "@/server/platform/limits";
import { mapInTurns } from "@/server/platform/pacing";
import { skillLimits } from "../limits";
import { isSystemName, parsePath, SKILL_FILE } from "../format/paths";
import { readSkillFile } from "../format/skill-file";
import { type Placed, ZipLinks } from "./zip-links";
import { refuseEntry, showName, type ZipEntry } from "./zip-reader";

const MAX_SKILLS_IN_IMPORT = 500;
const MAX_FILES_IN_IMPORT = 10_000;

export const ignoredReasons = ["system_file", "outside_skill"] as const;

export interface ZippedSkill {
  /** Where it is in the zip: empty, or a path that ends in a slash. */
  root: string;
  /** By their paths in the skill. */
  files: Map<string, ZipEntry>;
  folders: string[];
}

export interface ZipContents {
  skills: ZippedSkill[];
  ignored: { path: string; reason: (typeof ignoredReasons)[number] }[];
  warnings: string[];
  /** Why each of the other skills can't be imported. */
  faults: ToolgateError[];
}

/**
 * Decides from a zip's directory and its links what it holds, and refuses one past a limit. A skill is a folder with a
 * SKILL.md, at any depth, that is not inside another.
 */
export async function surveyZip(entries: ZipEntry[]): Promise<ZipContents> {
  const ignored: ZipContents["ignored"] = [];
  const ignore = ({ entry }: Placed, reason: (typeof ignoredReasons)[number]) => {
    if (entry.kind !== "folder") ignored.push({ path: entry.name, reason });
  };
  const placed: Placed[] = [];
  await mapInTurns(entries, (entry) => {
    const one = { entry, names: namesOf(entry) };
    if (one.names.some(isSystemName)) ignore(one, "system_file");
    else placed.push(one);
  });

  const { markers, warnings } = findMarkers(placed);
  const roots = new Set([...markers].map(({ names }) => prefixOf(names, names.length - 1)));
  const members = new Map<string, Placed[]>();
  await mapInTurns(placed, (one) => {
    const depth = one.names.findIndex((_, index) => roots.has(prefixOf(one.names, index)));
    if (depth < 0) return ignore(one, "outside_skill");
    const root = prefixOf(one.names, depth);
    const names = one.names.slice(depth);
    const list = members.get(root) ?? [];
    members.set(root, list);
    list.push({ entry: one.entry, names: names.length === 1 && markers.has(one) ? [SKILL_FILE] : names });
  });
  if (members.size > MAX_SKILLS_IN_IMPORT)
    throw tooLarge(`The zip holds ${members.size} skills`, MAX_SKILLS_IN_IMPORT, inParts);

  const links = new ZipLinks(placed);
  const skills: ZippedSkill[] = [];
  const faults: ToolgateError[] = [];
  for (const [root, list] of members) {
    try {
      skills.push({ root, ...(await layOut(await links.replaceIn(list))) });
    } catch (error) {
      faults.push(faultOfSkill(root, error));
    }
  }
  requireWithinLimits(skills);
  if (links.followed[0]) {
    const example = showName(links.followed[0]);
    warnings.push(`Symbolic links, such as ${example}, were replaced by copies of what they point to.`);
  }
  const guessed = [...members.values()].flat().find(({ entry }) => entry.isNameGuessed);
  if (guessed) {
    warnings.push(
      `Names such as ${showName(guessed.entry.name)} are not Unicode, and were read as code page 437. ` +
        "If they look wrong, import again with `name_encoding`, such as gbk, shift_jis or ibm866.",
    );
  }
  return { skills, ignored, warnings, faults };
}

/** Moves the skills whose SKILL.md would be refused to `faults`. */
export async function checkSkillFiles(contents: ZipContents): Promise<ZipContents> {
  const skills: ZippedSkill[] = [];
  const faults = [...contents.faults];
  for (const skill of contents.skills) {
    try {
      const skillFile = skill.files.get(SKILL_FILE);
      if (skillFile) readSkillFile(await skillFile.read());
      skills.push(skill);
    } catch (error) {
      faults.push(faultOfSkill(skill.root, error));
    }
    await yieldToCalls();
  }
  return { ...contents, skills, faults };
}

/** Throws what is not a fault of one skill. */
function faultOfSkill(root: string, error: unknown): ToolgateError {
  if (!(error instanceof ToolgateError && error.code === "INVALID_ARGUMENTS")) throw error;
  return placeInZip(root, error);
}

const prefixOf = (names: string[], count: number) => (count === 0 ? "" : `${names.slice(0, count).join("/")}/`);

function namesOf(entry: ZipEntry): string[] {
  // Twice a skill's limits leaves room for the folders around it.
  if (entry.name.length > skillLimits.pathBytes * 2) throw refuseEntry(entry, "has too long a path. Shorten it.");
  const names = entry.name
    .normalize("NFC")
    .split("/")
    .filter((name) => name !== "" && name !== ".");
  if (names.length > skillLimits.pathDepth * 2) throw refuseEntry(entry, "is nested too deeply. Use fewer folders.");
  if (names.includes("..") || /^([a-z]:)?\/./i.test(entry.name)) {
    throw refuseEntry(entry, "leads out of the folder that it is unpacked in. Zip the skill's folder from its parent.");
  }
  return names;
}

/**
 * Others count only where there is no true SKILL.md: a repository may have a page called skill.md, links to its skills
 * for each kind of agent, and its dependencies' skills.
 */
function findMarkers(placed: Placed[]) {
  const alike = placed.filter(({ entry, names }) => entry.kind !== "folder" && /^skill\.md$/i.test(names.at(-1) ?? ""));
  const own = alike.filter(({ names }) => !names.includes("node_modules"));
  const exact = own.filter(({ entry, names }) => entry.kind === "file" && names.at(-1) === SKILL_FILE);
  const markers = [exact, own, alike].find((list) => list.length > 0);
  if (!markers)
    throw new ToolgateError("INVALID_ARGUMENTS", `The zip holds no ${SKILL_FILE}. Zip a folder that has one.`);
  const renamed = markers.find(({ names }) => names.at(-1) !== SKILL_FILE);
  const warnings = renamed ? [`${showName(renamed.entry.name)} was renamed to ${SKILL_FILE}.`] : [];
  return { markers: new Set(markers), warnings };
}

const inParts = "Import them in several zips.";
const inMegabytes = (bytes: number) => `${Math.ceil((bytes / megabyte) * 10) / 10} MB`;
const tooLarge = (what: string, limit: number | string, advice: string) =>
  new ToolgateError("TOO_LARGE", `${what}, and the limit is ${limit}. ${advice}`);

function requireWithinLimits(skills: ZippedSkill[]): void {
  let [fileCount, bytes] = [0, 0];
  for (const { root, files } of skills) {
    if (files.size > skillLimits.files) {
      const skill = root ? `The skill in ${showName(root)}` : "The skill";
      throw tooLarge(`${skill} has ${files.size} files`, skillLimits.files, "Leave some out, such as node_modules.");
    }
    for (const { name, size } of files.values()) {
      if (size > skillLimits.fileBytes) {
        const what = `${showName(name)} unpacks to ${inMegabytes(size)}`;
        throw tooLarge(what, `${inMegabytes(skillLimits.fileBytes)} a file`, "Leave it out.");
      }
      bytes += size;
    }
    fileCount += files.size;
  }
  if (fileCount > MAX_FILES_IN_IMPORT)
    throw tooLarge(`The zip's skills have ${fileCount} files`, MAX_FILES_IN_IMPORT, inParts);
  if (bytes > skillLimits.bytes) {
    const advice = skills.length > 1 ? inParts : "Leave some files out.";
    throw tooLarge(`The zip unpacks to ${inMegabytes(bytes)}`, inMegabytes(skillLimits.bytes), advice);
  }
}

async function layOut(list: Placed[]): Promise<Omit<ZippedSkill, "root">> {
  const files = new Map<string, ZipEntry>();
  const folders: string[] = [];
  await mapInTurns(list, ({ entry, names }) => {
    if (entry.fault) throw refuseEntry(entry, entry.fault);
    const given = names.join("/");
    const path = parsePath(given);
    if (path !== given) throw refuseEntry(entry, "has a name that starts or ends with a space. Rename it.");
    if (files.has(path)) throw refuseEntry(entry, "is there twice. Zip the folder again.");
    if (entry.kind === "file") files.set(path, entry);
    else folders.push(path);
  });
  return { files, folders };
}

/** Says which of a zip's skills an error about one of its paths is in. */
export function placeInZip(root: string, error: ToolgateError): ToolgateError {
  if (!("path" in error.details)) return error;
  // Two entries that conflict are a fault of the zip, which no retry mends.
  const code = error.code === "CONFLICT" ? "INVALID_ARGUMENTS" : error.code;
  const message = root ? `In the zip's folder ${showName(root)}: ${error.message}` : error.message;
  return new ToolgateError(code, message, { ...error.details, folder: root });
}
