import { isMap, isScalar } from "yaml";
import { ToolgateError } from "@/server/platform/errors";
import { megabyte } from "@/server/platform/limits";
import { capitalized } from "@/server/platform/text";
import { SKILL_FILE } from "../format/paths";
import { type ParsedSkillFile, parseSkillFile } from "../format/skill-file";
import { isSlug, slugOf } from "../format/slug";
import { isText } from "../format/text";

const MAX_DESCRIPTION_CHARACTERS = 1024;
const MAX_COMPATIBILITY_CHARACTERS = 500;
const ADVISED_LINES = 500;
const formatFields = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];

/** The most that MCP's skills extension requires a host to accept. */
const [HOST_FILES, HOST_MEGABYTES] = [512, 16];
export const hostLimits = `${HOST_FILES} files or ${HOST_MEGABYTES} MiB`;

export const fitsHosts = ({ fileCount, byteCount }: { fileCount: number; byteCount: number }) =>
  fileCount <= HOST_FILES && byteCount <= HOST_MEGABYTES * megabyte;

export interface Hint {
  path: string;
  line: number;
  /** An error breaks the Agent Skills format, so that a strict agent refuses the skill. */
  severity: "error" | "warning";
  message: string;
}

const hint = (severity: Hint["severity"], line: number, message: string): Hint => ({
  path: SKILL_FILE,
  line,
  severity,
  message,
});

/** Where a SKILL.md departs from the Agent Skills format. */
export function checkFormat(bytes: Uint8Array): Hint[] {
  let file: ParsedSkillFile;
  try {
    file = parseSkillFile(bytes);
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    const reason = error.message.slice(error.message.indexOf(": ") + 2);
    return [hint("error", error.details.line as number, capitalized(reason))];
  }
  const { header, parts, instructions } = file;
  const hints = header.repairedLines.map((line) =>
    hint("error", line, "This is not valid YAML. Put the value in quotes."),
  );
  if (!isText(bytes)) hints.push(hint("error", 1, "Agents expect UTF-8 text. Save the file as UTF-8."));
  if (!/^\ufeff?---\r?\n/.test(parts.opening)) hints.push(hint("error", 1, `The first line must be exactly "---".`));

  const { contents } = header.document;
  for (const { key, value } of isMap(contents) ? contents.items : []) {
    // Such a name can hide a field from these checks, and a host refuses a whole list for one faulty skill.
    if (!isScalar(key) || key.value === "__proto__") {
      hints.push(hint("error", header.lineAt(key.range[0]), "A field's name must be a plain word. Rename it."));
      continue;
    }
    const [name, line] = [String(key.value), header.lineAt(key.range[0])];
    const fault = faultOfField(name, header.fields[name]);
    if (fault) hints.push(hint("error", line, fault));
    if (!formatFields.includes(name)) {
      hints.push(
        hint("warning", line, `The format has no field "${name}". Some agents read it, and others refuse it.`),
      );
    }
    if (name === "description" && isScalar(value) && value.type === "PLAIN" && value.comment) {
      hints.push(hint("warning", line, `The text after "#" is read as a comment. Put the description in quotes.`));
    }
  }

  const firstLine = header.lineAt(header.source.length);
  if (!instructions.trim()) hints.push(hint("warning", firstLine, "The skill has no instructions. Write them below."));
  if (instructions.split("\n", ADVISED_LINES + 2).length > ADVISED_LINES + 1) {
    const advice = "An agent loads all of it at once, so move details into other files and link to them.";
    hints.push(
      hint("warning", firstLine + ADVISED_LINES, `The instructions run past ${ADVISED_LINES} lines. ${advice}`),
    );
  }
  return hints;
}

/** Says why MCP's skills extension leaves a skill out, if it does. */
export function checkServing(size: Parameters<typeof fitsHosts>[0], faults: Hint[]): Hint[] {
  if (fitsHosts(size) && faults.every(({ severity }) => severity !== "error")) return [];
  const cause = fitsHosts(size) ? "an error" : `over ${hostLimits}`;
  return [hint("warning", 1, `MCP's skills extension leaves out a skill with ${cause}. get_skill still serves it.`)];
}

function faultOfField(name: string, value: unknown): string | undefined {
  const isShortText = (max: number) => typeof value === "string" && value !== "" && Array.from(value).length <= max;
  if (name === "name" && !(typeof value === "string" && isSlug(value))) {
    const example = typeof value === "string" ? slugOf(value) : "weekly-report";
    return `"name" must be up to 64 lower-case letters, digits and single hyphens, such as ${example}.`;
  }
  if (name === "description" && !isShortText(MAX_DESCRIPTION_CHARACTERS))
    return `"description" must be text of up to ${MAX_DESCRIPTION_CHARACTERS} characters.`;
  if (name === "compatibility" && !isShortText(MAX_COMPATIBILITY_CHARACTERS))
    return `"compatibility" must be text of up to ${MAX_COMPATIBILITY_CHARACTERS} characters.`;
  if (name === "metadata" && !isTextMap(value))
    return `"metadata" must hold fields whose values are text. Quote numbers.`;
  return undefined;
}

const isTextMap = (value: unknown) =>
  typeof value === "object" &&
  value !== null &&
  !Array.isArray(value) &&
  Object.values(value).every((item) => typeof item === "string");
