import { z } from "zod";
import { ExactNumber, memberOf, type Json, type JsonObject } from "@/server/platform/json";
import { describeIssue } from "@/server/platform/parse-input";
import { nearestNames } from "@/server/platform/text";
import { configurationFile, type ConfigurationFile } from "../file-schema";
import { configurationLimits } from "../limits";
import { pathText, type Fault } from "./faults";

/** A value as people type it: `Admin` for a choice, `yes` or `off` for a switch, `30.0` for a count. */
function respelled(value: Json | undefined, issue: z.core.$ZodIssue): Json | undefined {
  if (value instanceof ExactNumber)
    return "expected" in issue && /number|int/.test(issue.expected) ? Number(value.text) : undefined;
  if (typeof value !== "string") return undefined;
  const word = value.trim().toLowerCase();
  if (issue.code === "invalid_type" && issue.expected === "boolean")
    return /^(true|yes|on)$/.test(word) || (/^(false|no|off)$/.test(word) ? false : undefined);
  const choices = "values" in issue ? issue.values : "options" in issue ? issue.options : [];
  return choices?.find((choice) => choice === word) as string | undefined;
}

/** Answers whether it could. */
function mend(data: JsonObject, issue: z.core.$ZodIssue): boolean {
  const steps = issue.path as (string | number)[];
  const [parent, key = ""] = [steps.slice(0, -1).reduce<Json | undefined>(memberOf, data), steps.at(-1)];
  const value = respelled(memberOf(parent, key), issue);
  if (value !== undefined) (parent as JsonObject)[key] = value;
  return value !== undefined;
}

function describe(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys") return Object.keys((issue.inst as z.ZodObject).shape).join(" ");
  const isBare =
    issue.code === "invalid_type" && issue.expected === "string" && /number|boolean/.test(typeof issue.input);
  return isBare ? "must be text: put it in quotes" : describeIssue(issue);
}

function toFaults(issue: z.core.$ZodIssue): Fault[] {
  const sentence = (message: string) => ({ path: pathText(issue.path), message: `This ${message}.` });
  if (issue.code === "invalid_key") return issue.issues.map(({ message }) => sentence(message));
  if (issue.code !== "unrecognized_keys") return [sentence(issue.message)];
  // `describe` has put the known keys in its message.
  const known = issue.message.split(" ");
  return issue.keys.slice(0, configurationLimits.faults + 1).map((key) => {
    const [nearest] = nearestNames(key, known, 1);
    const advice = nearest ? `The nearest is \`${nearest}\`.` : `Known here: ${known.join(", ")}.`;
    return { path: pathText([...issue.path, key]), message: `This is not a known key. ${advice}` };
  });
}

/** The file with its defaults filled in, or else what is wrong with its shape. */
export function checkFile(data: JsonObject): ConfigurationFile | Fault[] {
  const parsed = configurationFile.safeParse(data, { error: describe });
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  if (issues.filter((issue) => mend(data, issue)).length > 0) return checkFile(data);
  return issues.slice(0, configurationLimits.faults + 1).flatMap(toFaults);
}
