import { pino } from "pino";

/** JSON lines on standard error. Standard output is for what a person at the terminal should read. */
export const logger = pino({ base: undefined, timestamp: pino.stdTimeFunctions.isoTime }, pino.destination(2));
