import { closeSync, fsyncSync, openSync } from "node:fs";
import { dirname } from "node:path";

/** Without this, a power cut can undo a file's renaming. Windows can't open a folder. */
export function syncFolderOf(file: string): void {
  if (process.platform === "win32") return;
  const folder = openSync(dirname(file), "r");
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}
