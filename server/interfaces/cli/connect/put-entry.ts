import { isDeepStrictEqual } from "node:util";
import type { ServerEntry } from "@/server/core/clients/clients";
import type { Shape } from "@/server/core/clients/server-entry";
import { BrokenFile, isTable, type FileFormat, type Table } from "./file-format";
import { jsonFormat } from "./json-format";
import { tomlFormat } from "./toml-format";

const addressFields = ["url", "serverUrl", "httpUrl"];
/** What says where a server is and who calls it. Any other field, such as a timeout, is the person's to keep. */
const connectionFields = [
  ...["type", ...addressFields, "command", "args", "cwd", "env", "envFile", "env_vars"],
  ...["headers", "headersHelper", "http_headers", "env_http_headers", "bearer_token_env_var", "auth", "oauth"],
];

export type Put =
  | { outcome: "added"; text: string }
  | { outcome: "updated"; text: string; previousAddress?: string }
  | { outcome: "unchanged"; keptFields: string[] }
  | { outcome: "conflict"; lostFields: string[] };

interface Wanted {
  name: string;
  entry: ServerEntry;
  /** Allows losing an old entry's credentials or program. */
  force?: boolean;
}

/** The file's text with the entry in it. Throws `BrokenFile`. */
export function putEntry(fileText: string, { format, section }: Shape, { name, entry, force }: Wanted): Put {
  const editor: FileFormat = format === "json" ? jsonFormat : tomlFormat;
  const mark = fileText.startsWith("\ufeff") ? "\ufeff" : "";
  const text = fileText.slice(mark.length);
  const before = editor.read(text);
  const { [section]: servers = {} } = before;
  if (!isTable(servers)) throw new BrokenFile(`has a \`${section}\` that doesn't hold servers by name`);

  /** The file is someone's own work, so an edit is read back before it is trusted. */
  function checked(edited: string, expected: Table): string {
    const after = { ...before, [section]: { ...(servers as Table), [name]: expected } };
    // Cloning makes the parser's bare objects and ours alike.
    if (isDeepStrictEqual(structuredClone(editor.read(edited)), structuredClone(after))) return mark + edited;
    throw new BrokenFile("can't be edited without changing its other settings");
  }

  if (!Object.hasOwn(servers, name)) {
    return { outcome: "added", text: checked(editor.add(text, section, name, entry), entry) };
  }
  const found = structuredClone(servers[name]);
  const old = isTable(found) ? found : {};
  const changed = Object.keys(entry).filter((field) => !isDeepStrictEqual(old[field], entry[field]));
  const surplus = connectionFields.filter((field) => field in old && !(field in entry) && field !== "type");
  if (changed.length === 0 && (surplus.length === 0 || !force)) return { outcome: "unchanged", keptFields: surplus };

  // An address can be reported and typed again. A key can't, and must not follow the entry to another address.
  const overwritten = changed.filter((field) => field in old && field !== "type" && !addressFields.includes(field));
  const lostFields = isTable(found) ? [...overwritten, ...surplus] : ["value"];
  if (lostFields.length > 0 && !force) return { outcome: "conflict", lostFields };

  const dropped = "type" in old && !("type" in entry) ? [...surplus, "type"] : surplus;
  const merged = { ...Object.fromEntries(Object.entries(old).filter(([field]) => !dropped.includes(field))), ...entry };
  const edited =
    dropped.length > 0 || !isTable(found)
      ? editor.set(text, [section, name], merged)
      : changed.reduce((soFar, field) => editor.set(soFar, [section, name, field], entry[field]), text);
  const previousAddress = addressFields
    .map((field) => old[field])
    .find((address): address is string => typeof address === "string" && !Object.values(entry).includes(address));
  return { outcome: "updated", text: checked(edited, merged), previousAddress };
}
