import type { FileWithPath } from "file-selector";
import type { Translate } from "@/components/i18n/translate";

export interface Upload {
  name: string;
  /** Of the files, before any is read. */
  size: number;
  body(): Promise<Blob>;
}

const pathOf = (file: FileWithPath) => file.relativePath.replace(/^\.?\//, "");

/** Each zip is sent as it is, and so is each loose Markdown file. Folders, or a SKILL.md with its files, are zipped. */
export function toUploads(t: Translate, files: FileWithPath[]): Upload[] {
  // A repository's history can be many times the size of its skills.
  const wanted = files.filter((file) => !pathOf(file).split("/").includes(".git"));
  const isLooseSkill = wanted.length > 1 && wanted.some((file) => pathOf(file) === "SKILL.md");
  const groups = new Map<string, FileWithPath[]>();
  for (const file of wanted) {
    const name = isLooseSkill ? t("SKILL.md and its files") : (pathOf(file).split("/")[0] ?? "");
    const group = groups.get(name) ?? [];
    groups.set(name, group);
    group.push(file);
  }
  return Array.from(groups, ([name, group]) => ({
    name,
    size: group.reduce((sum, file) => sum + file.size, 0),
    body: () => (group[0] && pathOf(group[0]) === name ? Promise.resolve(group[0]) : zip(group)),
  }));
}

/** Uncompressed, so that the page never freezes over it. */
async function zip(files: FileWithPath[]): Promise<Blob> {
  const { Zip, ZipPassThrough } = await import("fflate");
  const chunks: BlobPart[] = [];
  const archive = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  for (const file of files) {
    const entry = new ZipPassThrough(pathOf(file));
    archive.add(entry);
    entry.push(new Uint8Array(await file.arrayBuffer()), true);
  }
  archive.end();
  return new Blob(chunks, { type: "application/zip" });
}
