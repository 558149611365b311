import { ToolgateError, type ErrorCode } from "@/server/platform/errors";
import { shorten } from "@/server/platform/text";
import { configurationLimits } from "../limits";

export type Path = readonly PropertyKey[];

/** Something in a file that keeps it from being applied. */
export interface Fault {
  /** As `pathText` writes it. */
  path: string;
  /** Whole sentences. */
  message: string;
  line?: number;
  code?: ErrorCode;
}

/** `services[2].auth.token` */
export const pathText = (path: Path) =>
  path.map((step, index) => (typeof step === "number" ? `[${step}]` : `${index ? "." : ""}${String(step)}`)).join("");

/** Its code is that of the faults, if they agree on one. */
export function refusalFor(found: Fault[]): ToolgateError {
  const issues = found
    .slice(0, configurationLimits.faults)
    .map(({ line = 1, path, message, code = "INVALID_ARGUMENTS" }) => ({
      line,
      path: shorten(path, 200),
      message,
      code,
    }))
    .sort((a, b) => a.line - b.line);
  const lines = issues.map(({ line, path, message }) => `Line ${line}${path && `, ${path}`}: ${message}`);
  if (found.length > issues.length) lines.push("There are more faults.");
  const [code = "INVALID_ARGUMENTS", ...others] = new Set(issues.map((issue) => issue.code));
  const isAbsent = code.endsWith("NOT_FOUND");
  return new ToolgateError(
    others.length > 0 || isAbsent ? "INVALID_ARGUMENTS" : code,
    ["The file can't be applied, and nothing was changed.", ...lines].join("\n"),
    { issues },
  );
}
