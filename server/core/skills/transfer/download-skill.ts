import { PassThrough, Readable } from "node:stream";
import { z } from "zod";
import { ZipFile } from "yazl";
import { mapInTurns } from "@/server/platform/pacing";
import { Download, downloadOutput } from "../../operations/files";
import { defineOperation, reads } from "../../operations/operation";
import { readFiles, streamContent } from "../contents";
import { pastVersionField, readsSkills, skillIdField } from "../fields";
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
  ...readsSkills,
  billable: true,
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
  const output = new PassThrough();
  const fail = (error: Error) => output.destroy(error);
  zip.on("error", fail).outputStream.pipe(output);
  const mtime = open.skill.updatedAt;
  // Before any file, since the library recurses once for each folder that waits behind one.
  const folders = entries.filter(({ type }) => type === "folder").map(({ path }) => `${root}/${path}`);
  await mapInTurns([root, ...folders], (name) => zip.addEmptyDirectory(name, { mtime, mode: 0o40755 }));
  // It can fail before it is read, and still tells its reader then.
  output.on("error", () => undefined);
  await mapInTurns(files, (file) =>
    zip.addReadStreamLazy(`${root}/${file.path}`, { mtime, mode: file.executable ? 0o100755 : 0o100644 }, (give) =>
      give(null, Readable.from(chunksOf(file), { objectMode: false }).on("error", fail)),
    ),
  );
  zip.end();
  yield* output as AsyncIterable<Uint8Array>;
}
