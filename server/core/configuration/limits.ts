import { megabyte } from "@/server/platform/limits";

export const configurationLimits = {
  fileBytes: 100 * megabyte,
  /** A refusal names this many of a file's faults. */
  faults: 100,
  secrets: 10_000,
  importsAtOnce: 4,
  yamlSeconds: 120,
} as const;
