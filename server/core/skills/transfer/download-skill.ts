import { type PassThrough, Readable } from "node:stream";
import { z } from "zod";
import { ZipFile } from "yazl";
import { mapInTurns } from "@/server/platform/pacing";
import { Download, downloadOutput } from "../../operations/files";
import { defineOperation, reads } from "../../operations/operation";
import { readFiles, streamContent } from "../contents";
import { pastVersionField, skillIdField } from "../fields";
import { readSkillFile } from "../format/skill-file";
import { slugOf } from "../format/slug";
import { type OpenSkill, openSkill } from "../open-skill";
import { readSkillBytes } from "../store";
import type { FileEntry } from "../tree";

const MAX_BATCHED_FILE_BYTES = 64 * 1024;

export const downloadSkill = defineOperation({
  name: "download_skill",
  description: "Get a skill as a zip of its folder, to unpack in an agent's skills folder.",
  route: "GET /skills/{skill_id}/download",
  input: z.strictObject({ skill_id: skillIdField, version: pastVersionField }),
  output: downloadOutput,
  givesFile: ["application/zip"],
  // On every plan, so that a downgrade locks nothing in.
  scope: "skills:read",
  action: null,
  annotations: reads,
  async run(context, { skill_id, version }) {
    const open = await openSkill(context, skill_id, "read", version);
    const { name } = open.version === open.skill.version ? open.skill : readSkillFile(await readSkillBytes(open));
    const folder = slugOf(name);
    return new Download(`${folder}.zip`, "application/zip", writeZip(open, folder));
  },
});

/** Reads the files only as fast as the caller takes the zip. */
async function* writeZip(open: OpenSkill, root: string): AsyncGenerator<Uint8Array> {
  const { files, entries } = open.tree;
  const isSmall = ({ content }: FileEntry) => content.size <= MAX_BATCHED_FILE_BYTES;
  const smallFiles = readFiles(open, files.filter(isSmall));
  async function* chunksOf(file: FileEntry) {
    if (isSmall(file)) yield ((await smallFiles.next()).value as [FileEntry, Buffer])[1];
    else yield* streamContent(open, file.content);
  }

  const zip = new ZipFile();
  const output = zip.outputStream as PassThrough;
  const fail = (error: Error) => output.destroy(error);
  const mtime = open.skill.updatedAt;
  // It can fail before anyone reads it, and still tells its reader then.
  output.on("error", () => undefined);
  zip.on("error", fail);
  zip.addEmptyDirectory(root, { mtime, mode: 0o40755 });
  await mapInTurns(entries, (entry) => {
    const name = `${root}/${entry.path}`;
    if (entry.type === "folder") return zip.addEmptyDirectory(name, { mtime, mode: 0o40755 });
    zip.addReadStreamLazy(name, { mtime, mode: entry.executable ? 0o100755 : 0o100644 }, (give) =>
      give(null, Readable.from(chunksOf(entry), { objectMode: false }).on("error", fail)),
    );
  });
  zip.end();
  yield* output as AsyncIterable<Uint8Array>;
}
