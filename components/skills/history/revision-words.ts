import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import type { Revision } from "../skill-types";

const actionWords = {
  create: msg("Created the skill"),
  import: msg("Imported the files"),
  write: msg("Saved {path}"),
  create_folder: msg("Created {path}/"),
  delete: msg("Deleted {path}"),
  move: msg("Moved {path} to {to}"),
  restore: msg("Restored version {version}"),
};

export function describeRevision(t: Translate, { action, path, to_path, restored_version }: Revision): string {
  return t(actionWords[action], { path: path ?? "", to: to_path ?? "", version: restored_version ?? "" });
}

export const describeAuthor = (t: Translate, { author, key_id }: Revision) =>
  key_id ? t("{name}, by key", { name: author.name }) : author.name;
