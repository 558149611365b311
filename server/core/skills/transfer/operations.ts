import { grepSkill } from "../grep/grep-skill";
import { checkSkill, checkSkillDraft } from "../hints/check-skill";
import { downloadSkill } from "./download-skill";
import { importSkill } from "./import-skill";
import { downloadSkillFile, uploadSkillFile } from "./raw-files";

export const skillTransferOperations = [
  grepSkill,
  importSkill,
  downloadSkill,
  downloadSkillFile,
  uploadSkillFile,
  checkSkill,
  checkSkillDraft,
];
