import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import { quoted, shorten } from "@/server/platform/text";
import type { Effect } from "../provider";
import { findAmbiguity, isUnder, tidyPath } from "./request-path";

export const httpMethods = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"] as const;
export const methodField = z
  .string()
  .trim()
  .toUpperCase()
  .pipe(z.enum(httpMethods))
  .meta({ enum: [...httpMethods] });

export const effectOfMethod = (method: string): Effect => (/^(GET|HEAD|OPTIONS)$/.test(method) ? "read" : "write");

const prefixField = z
  .string()
  .trim()
  .min(1)
  .max(limits.requestPathCharacters)
  .overwrite(tidyPath)
  .superRefine((prefix, context) => {
    const problem = /[*{}]/.test(prefix)
      ? "takes no wildcard: a prefix already covers all that is under it"
      : findAmbiguity(prefix);
    if (problem) context.addIssue(problem);
  });

const distinct = <T>(items: T[]) => [...new Set(items)];

export const accessPolicyEdits = z
  .strictObject({
    methods: z.array(methodField).min(1).overwrite(distinct).describe("At first GET and HEAD."),
    path_prefixes: z
      .array(prefixField)
      .min(1)
      .max(limits.pathPrefixes)
      .overwrite(distinct)
      .describe("Whole segments, after the base URL. At first `/`, which is every path."),
  })
  .partial();

export type AccessPolicy = Required<z.output<typeof accessPolicyEdits>>;

const defaultPolicy: AccessPolicy = { methods: ["GET", "HEAD"], path_prefixes: ["/"] };

export function editPolicy(edits: Partial<AccessPolicy> = {}, before = defaultPolicy): AccessPolicy {
  return { methods: edits.methods ?? before.methods, path_prefixes: edits.path_prefixes ?? before.path_prefixes };
}

const coversPath = ({ path_prefixes }: AccessPolicy, path: string) => path_prefixes.some((one) => isUnder(one, path));

export function isWider(after: AccessPolicy, before: AccessPolicy): boolean {
  const hasNewMethod = after.methods.some((method) => !before.methods.includes(method));
  return hasNewMethod || after.path_prefixes.some((prefix) => !coversPath(before, prefix));
}

export function refusal(problem: string, details: object): ToolgateError {
  return new ToolgateError("PERMISSION_DENIED", problem, { rule: "access_policy", ...details });
}

const advice = "Don't look for another way there: an admin can widen the policy, or promote the call to a named tool.";

export function requireMethod({ methods }: AccessPolicy, method: string): void {
  if ((methods as string[]).includes(method)) return;
  const named = shorten(method, 40);
  const problem = `The service's access policy doesn't allow the method \`${named}\`, only ${methods.join(", ")}.`;
  throw refusal(`${problem} ${advice}`, { method: named, allowed: methods });
}

/** Completes "The path … ". */
export function findPathProblem(policy: AccessPolicy, path: string): string | undefined {
  const outside = `is outside the service's access policy, which allows ${quoted(policy.path_prefixes)}`;
  return findAmbiguity(path) ?? (coversPath(policy, path) ? undefined : outside);
}

export function requirePath(policy: AccessPolicy, path: string): void {
  const problem = findPathProblem(policy, path);
  if (!problem) return;
  const named = shorten(path, 200);
  throw refusal(`The path \`${named}\` ${problem}. ${advice}`, { path: named, allowed: policy.path_prefixes });
}
