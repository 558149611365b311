import type { Outputs } from "@/components/api/types";

export type Skill = Outputs["get_skill"];
export type SkillFile = Outputs["read_skill_file"];
type FolderPage = Outputs["list_skill_folder"];
export type Entry = Pick<FolderPage["entries"][number], "type" | "path">;
export type Revision = Outputs["list_skill_revisions"]["revisions"][number];
export type FileChange = Outputs["get_skill_revision"]["changes"][number];
export type Hint = Outputs["check_skill"]["hints"][number];
