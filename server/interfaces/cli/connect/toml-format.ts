import { parse, patch } from "@decimalturn/toml-patch";
import { entryText } from "@/server/core/clients/server-entry";
import { messageOf } from "@/server/platform/errors";
import { BrokenFile, isTable, lineEndOf, type FileFormat, type Table } from "./file-format";

export const tomlFormat: FileFormat = {
  read,
  add(text, section, name, entry) {
    const lineEnd = lineEndOf(text);
    const gap = text === "" ? "" : text.endsWith("\n") ? lineEnd : lineEnd + lineEnd;
    const table = `${entryText({ format: "toml", section }, name, entry)}\n`.replaceAll("\n", lineEnd);
    try {
      read(text + gap + table);
      return text + gap + table;
    } catch {
      // The section is an inline table, which a header can't extend.
      return set(text, [section, name], entry);
    }
  },
  set,
};

function read(text: string): Table {
  try {
    return parse(text) as Table;
  } catch (error) {
    // The lines before the last quote the file.
    throw new BrokenFile(
      `is not valid TOML (${messageOf(error).split("\n").at(-1) ?? ""})`,
      (error as { line?: number }).line,
    );
  }
}

function set(text: string, path: string[], value: unknown): string {
  const old = valueAt(read(text), path);
  if (!isTable(old) || !isTable(value)) return patchValue(text, path, value);
  // Removed by the library, a subtable takes along the comments above the next table. So it is only emptied there.
  const dropped = Object.keys(old).filter((key) => isTable(old[key]) && !(key in value));
  const emptied = patchValue(text, path, { ...value, ...Object.fromEntries(dropped.map((key) => [key, {}])) });
  const headers = dropped.map((key) => `[${[...path, key].join(".")}]`);
  const lines = emptied.split(/(?<=\n)/).filter((line) => !headers.includes(line.replace(/#.*|[\s"']/g, "")));
  return patchValue(lines.join(""), path, value);
}

const valueAt = (whole: Table, path: string[]) => path.reduce<unknown>((table, key) => (table as Table)[key], whole);

function patchValue(text: string, path: string[], value: unknown): string {
  const whole = read(text);
  (valueAt(whole, path.slice(0, -1)) as Table)[path.at(-1) ?? ""] = value;
  return patch(text, whole);
}
