import { ToolgateError } from "@/server/platform/errors";
import { describeSize } from "@/server/platform/bytes";
import { shorten } from "@/server/platform/text";
import { refusal } from "../../http/access-policy";
import { sqlLimits } from "./limits";

export const refuse = (message: string, details: object = {}) => refusal(message, { ...details, sent: false });

export const refuseConstruct = (construct: string, reason: string) =>
  refuse(`${construct} is refused: ${reason}.`, { construct });

export const severalStatements = () => refuseConstruct("More than one statement", "send each in a call of its own");

export const takesLocks = (construct: string) => refuseConstruct(construct, "it locks rows. Leave it out");

export const unknownStatement = (verb: string) =>
  refuseConstruct(verb, "only statements that read or change tables are run");

export const unsafeCall = (kind: string, name: string) =>
  refuseConstruct(
    `The ${kind} \`${shorten(name, 200)}\``,
    "it isn't built in, or may do more than read what the access policy allows. Check its spelling, or do without it",
  );

export const maskedUse = (column: string, place: string) =>
  refuse(
    `The access policy masks \`${column}\`, so it can't be used ${place}. Leave it out, or select it by its own name to get its mask.`,
    { column },
  );

export const forbiddenTable = (table: string) =>
  refuse(
    `The access policy doesn't allow the table \`${shorten(table, 200)}\`. list_tables shows those that it does, and an admin can add more.`,
    { table },
  );

/** For a statement that the parser or the server found wrong, and that changed nothing. */
export const invalidSql = (message: string, details: object = {}) =>
  new ToolgateError("INVALID_ARGUMENTS", shorten(message, 2000), { ...details, sent: false });

export const tooDeep = () => invalidSql(`The statement is nested more than ${sqlLimits.nesting} levels deep.`);

export const replyTooLarge = () =>
  new ToolgateError(
    "TOO_LARGE",
    `The rows are over the limit of ${describeSize(sqlLimits.replyBytes)}. Select fewer or shorter columns, or lower max_rows.`,
  );

export const rejectedLogin = (message: string) =>
  new ToolgateError("AUTH_EXPIRED", `The database refused the login: ${message}`, { sent: false });

export const stoppedByServer = (message: string) =>
  new ToolgateError("UPSTREAM_TIMEOUT", `The database stopped the statement: ${message}.`);
