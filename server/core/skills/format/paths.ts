import { ToolgateError } from "@/server/platform/errors";
import { skillLimits } from "../limits";

export const SKILL_FILE = "SKILL.md";

/** What an operating system or Git leaves in a folder. */
export const isSystemName = (name: string): boolean =>
  /^(__MACOSX|\.git|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|Icon\r)$/i.test(name);

const reservedOnWindows = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)/i;
const forbiddenOnWindows = /[<>:"|?*]/;
/** Control characters, halves of a pair, and the marks that make a name read as another. */
const unprintable = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]/u;

/**
 * A path inside a skill, as it is stored: names in NFC, joined by `/`. It is one that Linux, macOS and Windows can all
 * unpack. `./`, doubled or trailing slashes and backslashes are forgiven, as each has only one meaning.
 */
export function parsePath(text: string): string {
  const refuse = (reason: string) => {
    const path = text.length > 200 ? `${text.slice(0, 200)}…` : text;
    return new ToolgateError("INVALID_ARGUMENTS", `The path ${JSON.stringify(path)} ${reason}`, { path });
  };
  const tooLong = `is longer than ${skillLimits.pathBytes} bytes. Shorten it.`;
  if (text.length > skillLimits.pathBytes * 4) throw refuse(tooLong);
  const trimmed = text.trim();
  if (/^([/\\]|[a-z]:[/\\])/i.test(trimmed)) {
    throw refuse("is absolute. Give it from the skill's folder, such as references/guide.md.");
  }
  const names = trimmed
    .normalize("NFC")
    .split(/[/\\]/)
    .filter((name) => name !== "" && name !== ".");
  if (names.length === 0) throw refuse("names no file or folder. Give one such as references/guide.md.");
  if (names.length > skillLimits.pathDepth)
    throw refuse(`is more than ${skillLimits.pathDepth} levels deep. Use fewer folders.`);
  for (const name of names) {
    const fault = faultOfName(name);
    if (fault) throw refuse(fault);
  }
  const path = names.join("/");
  if (Buffer.byteLength(path) > skillLimits.pathBytes) throw refuse(tooLong);
  return path;
}

function faultOfName(name: string): string | undefined {
  if (name === "..") return `holds "..", which could lead out of the skill. Give it from the skill's folder.`;
  if (unprintable.test(name)) return "holds a control character. Remove it.";
  const forbidden = forbiddenOnWindows.exec(name);
  if (forbidden) return `holds ${forbidden[0]}, which Windows does not allow in a name. Remove it.`;
  if (/[.\s]$/.test(name)) return "has a name that ends in a dot or a space, which Windows would drop. Remove it.";
  if (/^\s/.test(name)) return "has a name that starts with a space. Remove it.";
  if (reservedOnWindows.test(name)) return `has the name "${name}", which Windows keeps for a device. Choose another.`;
  if (collisionKey(name) === ".git") return "has the name .git, which Git would obey once unpacked. Choose another.";
  if (Buffer.byteLength(name) > skillLimits.pathNameBytes)
    return `has a name longer than ${skillLimits.pathNameBytes} bytes. Shorten it.`;
  return undefined;
}

/** Equal for two paths that some file system takes as one. The key of `a/b` starts with the key of `a` and a slash. */
export function collisionKey(path: string): string {
  return (
    path
      .normalize("NFD")
      // HFS+ skips these when it compares names.
      .replace(/[\u200c-\u200f\u206a-\u206f\ufeff]/g, "")
      // By way of upper case, so that ß meets ss and ς meets σ.
      .toLowerCase()
      .toUpperCase()
      .toLowerCase()
      .normalize("NFC")
  );
}
