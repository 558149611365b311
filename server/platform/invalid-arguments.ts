import { ToolgateError } from "./errors";
import { nearestNames, shorten } from "./text";

export interface Issue {
  /** Dotted, and empty for the input as a whole. */
  path: string;
  /** Reads on from the path: "is required". */
  message: string;
  /** More to say, which is worked out only if the issue is shown. */
  advise?: () => string;
}

const maxIssues = 10;

/** One wording for bad input, whether a zod schema or a tool's JSON Schema found it. */
export function invalidArguments(found: Issue[]): ToolgateError {
  const distinct = new Map<string, Issue>();
  for (const issue of found) if (distinct.set(`${issue.path} ${issue.message}`, issue).size > maxIssues) break;
  const issues = [...distinct.values()]
    .slice(0, maxIssues)
    .map(({ path, message, advise }) => ({ path: shorten(path, 200), message: message + (advise?.() ?? "") }));
  const sentences = issues.map(({ path, message }) => `${path ? `\`${path}\`` : "The input"} ${message}.`);
  if (distinct.size > maxIssues) sentences.push("There are more faults.");
  return new ToolgateError("INVALID_ARGUMENTS", sentences.join(" "), { issues });
}

export function invalidArgument(path: string, message: string): ToolgateError {
  return invalidArguments([{ path, message }]);
}

export function undeclaredIssue(parent: PropertyKey[], name: string, declared: string[]): Issue {
  return {
    path: [...parent, name].join("."),
    message: "is not a known argument",
    advise() {
      const [nearest] = nearestNames(name, declared, 1);
      return nearest ? `; the nearest is \`${nearest}\`` : "";
    },
  };
}
