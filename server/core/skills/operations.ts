import * as files from "./file-operations";
import * as history from "./history-operations";
import * as sharing from "./sharing-operations";
import * as skills from "./skill-operations";

export const skillOperations = [
  skills.listSkills,
  skills.getSkill,
  skills.createSkill,
  skills.updateSkill,
  skills.deleteSkill,
  files.listSkillFiles,
  files.listSkillFolder,
  files.readSkillFile,
  files.writeSkillFile,
  files.setSkillFileExecutable,
  files.deleteSkillFile,
  files.createSkillFolder,
  files.deleteSkillFolder,
  files.renameSkillPath,
  history.listSkillRevisions,
  history.getSkillRevision,
  history.diffSkillFile,
  history.restoreSkillRevision,
  sharing.getSkillSharing,
  sharing.shareSkill,
  sharing.unshareSkill,
  sharing.listShareTargets,
  sharing.getSkillSettings,
  sharing.setSkillSettings,
];
