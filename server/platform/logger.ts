import { pino } from "pino";
import { messageOf, systemCodeOf } from "./errors";

export const logLevels = ["debug", "info", "warn", "error", "silent"];

/** What waits for a reader that is slow, or for a disk that is full. Lines past it are lost. */
const maxUnwrittenBytes = 1024 * 1024;

/** A driver's error also carries its query, its values or its settings. */
function describeError(error: unknown) {
  const { name: type, stack } = error instanceof Error ? error : { name: typeof error, stack: undefined };
  return { type, message: messageOf(error), code: systemCodeOf(error), stack };
}

/** No line is meant to hold these, but a library's message may quote them. */
export const maskLine = (line: string) =>
  line.replace(/(?<=:\/\/[^\s"/:@]*:)[^\s"\\/]+(?=@)|\btg[a-z]{0,4}_[\w.-]{40,}/g, "[REDACTED]");

const askedLevel = process.env.TOOLGATE_LOG_LEVEL?.trim().toLowerCase();

/** JSON lines on standard error. Standard output is for what a person at the terminal should read. */
export const logger = pino(
  {
    level: logLevels.find((level) => level === askedLevel) ?? "info",
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { err: describeError },
    hooks: { streamWrite: maskLine },
  },
  // A log that can't be written must not end the process.
  pino.destination({ dest: 2, maxLength: maxUnwrittenBytes }).on("error", () => undefined),
);
