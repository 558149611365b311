import { ToolgateError } from "./errors";
import { nearestNames, shorten } from "./text";

export interface Issue {
  /** Dotted, and empty for the input as a whole. */
  path: string;
  /** Reads on from the path: "is required". */
  message: string;
}

const maxIssues = 10;

/** One wording for bad input, whether a zod schema or a tool's JSON Schema found it. */
export function invalidArguments(found: Issue[]): ToolgateError {
  const distinct = [...new Map(found.map((issue) => [`${issue.path} ${issue.message}`, issue])).values()];
  const issues = distinct.slice(0, maxIssues).map(({ path, message }) => ({ path: shorten(path, 200), message }));
  const sentences = issues.map(({ path, message }) => `${path ? `\`${path}\`` : "The input"} ${message}.`);
  if (distinct.length > maxIssues) sentences.push(`There are ${distinct.length - maxIssues} more faults.`);
  return new ToolgateError("INVALID_ARGUMENTS", sentences.join(" "), { issues });
}

export function invalidArgument(path: string, message: string): ToolgateError {
  return invalidArguments([{ path, message }]);
}

export function undeclaredIssue(parent: PropertyKey[], name: string, declared: string[]): Issue {
  const [nearest] = nearestNames(name, declared, 1);
  return {
    path: [...parent, name].join("."),
    message: nearest ? `is not a known argument; the nearest is \`${nearest}\`` : "is not a known argument",
  };
}
