import { megabyte } from "@/server/platform/limits";

/** `docs/limits.md` lists them. */
export const skillLimits = {
  bytes: 100 * megabyte,
  files: 5000,
  fileBytes: 25 * megabyte,
  folders: 5000,
  /** Of all that its revisions have stored. */
  historyBytes: 1000 * megabyte,
  frontMatterCharacters: 32_768,
  pathBytes: 1024,
  /** What most file systems allow for one name. */
  pathNameBytes: 255,
  pathDepth: 32,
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
