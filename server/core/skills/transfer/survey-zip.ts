import { ToolgateError } from "@/server/platform/errors";
import { megabyte } from "@/server/platform/limits";
import { mapInTurns } from "@/server/platform/pacing";
import { MAX_FILE_BYTES, MAX_PATH_BYTES, MAX_PATH_DEPTH, MAX_SKILL_BYTES, MAX_SKILL_FILES } from "../format/limits";
import { collisionKey, parsePath, SKILL_FILE } from "../format/paths";
import { showName, type ZipEntry } from "./zip-reader";

export const MAX_SKILLS_IN_IMPORT = 500;
export const MAX_FILES_IN_IMPORT = 10_000;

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
}

interface Placed {
  entry: ZipEntry;
  names: string[];
}

const systemName = /^(__MACOSX|\.git|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|Icon\r)$/i;

const refuse = (entry: ZipEntry, reason: string) =>
  new ToolgateError("INVALID_ARGUMENTS", `${showName(entry.name)} in the zip ${reason}`);

/**
 * Decides from a zip's directory alone what it holds, and refuses what can't be imported. A skill is a folder with a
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
    if (one.names.some((name) => systemName.test(name))) ignore(one, "system_file");
    else placed.push(one);
  });

  const { markers, warnings } = findMarkers(placed);
  const roots = new Set(markers.map(({ names }) => prefixOf(names, names.length - 1)));
  const members = new Map<string, Placed[]>();
  await mapInTurns(placed, (one) => {
    const depth = one.names.findIndex((_, index) => roots.has(prefixOf(one.names, index)));
    if (depth < 0) return ignore(one, "outside_skill");
    const root = prefixOf(one.names, depth);
    const names = one.names.slice(depth);
    const isMarker = names.length === 1 && warnings.length > 0 && collisionKey(names.join()) === "skill.md";
    const list = members.get(root) ?? [];
    members.set(root, list);
    list.push({ entry: one.entry, names: isMarker ? [SKILL_FILE] : names });
  });

  requireWithinLimits(members);
  const skills: ZippedSkill[] = [];
  for (const [root, list] of members) {
    const layout = await layOut(list).catch((error: unknown) => {
      throw placeInZip(root, error);
    });
    skills.push({ root, ...layout });
  }
  const guessed = [...members.values()].flat().find(({ entry }) => entry.isNameGuessed);
  if (guessed) {
    warnings.push(
      `Names such as ${showName(guessed.entry.name)} are not Unicode, and were read as code page 437. ` +
        "If they look wrong, import again with `name_encoding`, such as gbk, shift_jis or ibm866.",
    );
  }
  return { skills, ignored, warnings };
}

const prefixOf = (names: string[], count: number) => (count === 0 ? "" : `${names.slice(0, count).join("/")}/`);

function namesOf(entry: ZipEntry): string[] {
  // Twice a skill's limits leaves room for the folders around it.
  if (entry.name.length > MAX_PATH_BYTES * 2) throw refuse(entry, "has too long a path. Shorten it.");
  const names = entry.name
    .normalize("NFC")
    .split("/")
    .filter((name) => name !== "" && name !== ".");
  if (names.length > MAX_PATH_DEPTH * 2) throw refuse(entry, "is nested too deeply. Use fewer folders.");
  if (names.includes("..") || /^([a-z]:)?\/./i.test(entry.name)) {
    throw refuse(entry, "leads out of the folder that it is unpacked in. Zip the skill's folder from its parent.");
  }
  return names;
}

/** Another spelling counts only where there is no true one, since a repository may have a page called skill.md. */
function findMarkers(placed: Placed[]) {
  const alike = placed.filter(({ entry, names }) => entry.kind !== "folder" && /^skill\.md$/i.test(names.at(-1) ?? ""));
  const exact = alike.filter(({ names }) => names.at(-1) === SKILL_FILE);
  if (exact.length > 0) return { markers: exact, warnings: [] };
  if (alike[0]) return { markers: alike, warnings: [`${showName(alike[0].entry.name)} was renamed to ${SKILL_FILE}.`] };
  throw new ToolgateError("INVALID_ARGUMENTS", `The zip holds no ${SKILL_FILE}. Zip a folder that has one.`);
}

function requireWithinLimits(members: Map<string, Placed[]>): void {
  const tooLarge = (what: string, limit: number | string, advice: string) =>
    new ToolgateError("TOO_LARGE", `${what}, and the limit is ${limit}. ${advice}`);
  const inMegabytes = (bytes: number) => `${Math.ceil((bytes / megabyte) * 10) / 10} MB`;
  const inParts = "Import them in several zips.";
  if (members.size > MAX_SKILLS_IN_IMPORT)
    throw tooLarge(`The zip holds ${members.size} skills`, MAX_SKILLS_IN_IMPORT, inParts);

  let [fileCount, bytes] = [0, 0];
  for (const [root, list] of members) {
    const files = list.filter(({ entry }) => entry.kind !== "folder");
    if (files.length > MAX_SKILL_FILES) {
      const skill = root ? `The skill in ${showName(root)}` : "The skill";
      throw tooLarge(`${skill} has ${files.length} files`, MAX_SKILL_FILES, "Leave some out.");
    }
    for (const { entry } of files) {
      if (entry.size > MAX_FILE_BYTES) {
        const what = `${showName(entry.name)} unpacks to ${inMegabytes(entry.size)}`;
        throw tooLarge(what, `${inMegabytes(MAX_FILE_BYTES)} a file`, "Leave it out.");
      }
      bytes += entry.size;
    }
    fileCount += files.length;
  }
  if (fileCount > MAX_FILES_IN_IMPORT)
    throw tooLarge(`The zip's skills have ${fileCount} files`, MAX_FILES_IN_IMPORT, inParts);
  if (bytes > MAX_SKILL_BYTES) {
    const advice = members.size > 1 ? inParts : "Leave some files out.";
    throw tooLarge(`The zip unpacks to ${inMegabytes(bytes)}`, inMegabytes(MAX_SKILL_BYTES), advice);
  }
}

async function layOut(list: Placed[]): Promise<Omit<ZippedSkill, "root">> {
  const files = new Map<string, ZipEntry>();
  const folders: string[] = [];
  await mapInTurns(list, ({ entry, names }) => {
    if (entry.kind === "link") throw refuse(entry, "is a symbolic link or a device. Put a copy of the file in its place.");
    if (entry.fault) throw refuse(entry, entry.fault);
    const given = names.join("/");
    const path = parsePath(given);
    if (path !== given) throw refuse(entry, "has a name that starts or ends with a space. Rename it.");
    if (files.has(path)) throw refuse(entry, "is there twice. Zip the folder again.");
    if (entry.kind === "file") files.set(path, entry);
    else folders.push(path);
  });
  return { files, folders };
}

/** Says which of a zip's skills an error about one of its paths is in. */
export function placeInZip(root: string, error: unknown): unknown {
  if (!(error instanceof ToolgateError && "path" in error.details)) return error;
  // Two entries that conflict are a fault of the zip, which no retry mends.
  const code = error.code === "CONFLICT" ? "INVALID_ARGUMENTS" : error.code;
  const message = root ? `In the zip's folder ${showName(root)}: ${error.message}` : error.message;
  return new ToolgateError(code, message, { ...error.details, folder: root });
}
