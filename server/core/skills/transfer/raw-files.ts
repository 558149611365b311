import { posix } from "node:path";
import mime from "mime";
import { z } from "zod";
import { Download, downloadOutput, uploadField } from "../../operations/files";
import { defineOperation, overwrites, reads } from "../../operations/operation";
import { streamContent } from "../contents";
import { requireFile } from "../edits";
import { expectedDigestField, expectedDigestOf, expectedVersionField, pastVersionField, pathField } from "../fields";
import { readsSkills, skillIdField, writesSkills } from "../fields";
import { skillLimits } from "../limits";
import { parsePath } from "../format/paths";
import { openSkill } from "../open-skill";
import { writeFile } from "../store";
import type { FileEntry } from "../tree";
import { describeSavedFile, savedFileView } from "../views";
import { withUpload } from "./uploads";

/** Only an image gets its own type, so that no page of the dashboard can load a skill's file as a script or a style. */
function safeTypeOf({ path, content }: FileEntry): string {
  const type = mime.getType(path);
  if (type?.startsWith("image/")) return type;
  return content.isText ? "text/plain; charset=utf-8" : "application/octet-stream";
}

export const downloadSkillFile = defineOperation({
  name: "download_skill_file",
  description: "Get one file of a skill as its bytes, whether text or binary.",
  route: "GET /skills/{skill_id}/raw",
  input: z.strictObject({
    skill_id: skillIdField,
    path: pathField,
    version: pastVersionField,
    cache_key: z.string().optional().describe("Ignored. It gives a changed image another address in a page."),
  }),
  output: downloadOutput,
  givesFile: ["application/octet-stream", "text/plain", "image/*"],
  ...readsSkills,
  billable: true,
  annotations: reads,
  async run(context, { skill_id, path, version }) {
    const open = await openSkill(context, skill_id, "read", version);
    const file = requireFile(open.tree, parsePath(path));
    return new Download(posix.basename(file.path), safeTypeOf(file), streamContent(open, file.content));
  },
});

export const uploadSkillFile = defineOperation({
  name: "upload_skill_file",
  description: "Create or overwrite one file of a skill with the request's body. Missing folders are created.",
  route: "PUT /skills/{skill_id}/raw",
  input: z.strictObject({
    skill_id: skillIdField,
    path: pathField,
    file: uploadField,
    executable: z.boolean().optional(),
    expected_version: expectedVersionField,
    expected_sha256: expectedDigestField,
  }),
  output: savedFileView,
  takesFile: ["application/octet-stream"],
  maxRequestBytes: skillLimits.fileBytes,
  ...writesSkills,
  billable: true,
  annotations: overwrites,
  run: (context, { skill_id, file, executable, ...input }) =>
    withUpload(file, async (bytes) => {
      const open = await openSkill(context, skill_id, "edit");
      const path = parsePath(input.path);
      const expected = {
        expectedVersion: input.expected_version,
        expectedDigest: expectedDigestOf(input.expected_sha256),
      };
      return describeSavedFile(await writeFile(context, open, { path, bytes, executable, ...expected }), path);
    }),
});
