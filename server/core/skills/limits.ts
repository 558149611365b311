import { megabyte } from "@/server/platform/limits";

/** Beside the format's own. `docs/limits.md` lists them. */
export const skillLimits = {
  folders: 5000,
  nameCharacters: 200,
  summaryCharacters: 4096,
  grants: 200,
  /** Of the text files that `get_skill` sends along. */
  bundledFiles: 40,
  bundledBytes: 50_000,
  defaultReadBytes: megabyte,
  maxReadBytes: 10 * megabyte,
  diffBytes: megabyte / 4,
  diffLines: 1000,
} as const;
