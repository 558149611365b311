import type { Revision } from "../skill-types";

export function describeRevision({ action, path, to_path, restored_version }: Revision): string {
  const words = {
    create: "Created the skill",
    import: "Imported the files",
    write: `Saved ${path ?? ""}`,
    create_folder: `Created ${path ?? ""}/`,
    delete: `Deleted ${path ?? ""}`,
    move: `Moved ${path ?? ""} to ${to_path ?? ""}`,
    restore: `Restored version ${restored_version ?? ""}`,
  };
  return words[action];
}

export const describeAuthor = ({ author, key_id }: Revision) => (key_id ? `${author.name}, by key` : author.name);
