import { pino } from "pino";
import { messageOf, systemCodeOf } from "./errors";

export const logLevels = ["debug", "info", "warn", "error", "silent"];

/** What waits for a reader that is slow, or for a disk that is full. Lines past it are lost. */
const maxUnwrittenBytes = 1024 * 1024;

/** A driver's error also carries its query, its values or its settings. */
export function describeError(error: unknown) {
  const [message, code] = [messageOf(error), systemCodeOf(error)];
  if (!(error instanceof Error)) return { type: typeof error, message, code };
  const stack = error.message ? error.stack?.replace(error.message, () => message) : error.stack;
  return { type: error.name, message, code, stack };
}

/** No line is meant to hold these, but a library's message may quote them. */
export const maskLine = (line: string) =>
  line.replace(/(?<=:\/\/[^\s"/:@]*:)[^\s"\\/]+(?=@)|\btg[a-z]{0,4}_[\w.-]{40,}/g, "[REDACTED]");

/** A log that can't be written must neither end the process nor keep it from ending. */
export function logDestination(dest: number) {
  const destination = pino.destination({ dest, maxLength: maxUnwrittenBytes });
  let isFailing = false;
  destination.on("error", () => (isFailing = true)).on("write", () => (isFailing = false));
  // It tries again only with a line that it has room for, so once full it would stay silent.
  destination.on("drop", () => destination.write(""));
  // Its own flush at the exit would try for ever.
  process.prependListener("exit", () => isFailing && destination.destroy());
  return destination;
}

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
  logDestination(2),
);
