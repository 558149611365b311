import { z } from "zod";
import { invalidArguments, undeclaredIssue, type Issue } from "./invalid-arguments";
import { ExactNumber, isJsonObject } from "./json";

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const plain = withPlainNumbers(input);
  const parsed = schema.safeParse(plain);
  if (parsed.success) return parsed.data;
  // Parsed again for the wording, since an error map slows the parse that succeeds.
  const { issues } = schema.safeParse(plain, { error: describeIssue }).error ?? parsed.error;
  throw invalidArguments(issues.flatMap((issue) => toIssues(issue, schema)));
}

/** An operation's own numbers are small, but a Python client writes `5.0`. Tool arguments lie deeper and are left alone. */
function withPlainNumbers(input: unknown): unknown {
  if (!isJsonObject(input) || !Object.values(input).some((value) => value instanceof ExactNumber)) return input;
  return Object.fromEntries(
    Object.entries(input).map(([name, value]) => [name, value instanceof ExactNumber ? Number(value.text) : value]),
  );
}

const units: Partial<Record<string, string>> = { string: " characters long", array: " items long" };
const typeNames: Partial<Record<string, string>> = {
  int: "an integer",
  array: "an array",
  object: "an object",
  record: "an object",
};

export function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is required";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${typeNames[issue.expected] ?? `a ${issue.expected}`}`;
    case "too_small":
      if (units[issue.origin] && issue.minimum === 1) return "must not be empty";
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}${units[issue.origin] ?? ""}`;
    case "too_big":
      return `must be at most ${issue.maximum}${units[issue.origin] ?? ""}`;
    case "invalid_value":
      return `must be one of ${issue.values.map(String).join(", ")}`;
    case "invalid_union":
      return Array.isArray(issue.options) ? `must be one of ${issue.options.join(", ")}` : "is not valid";
    default:
      return "is not valid";
  }
}

function toIssues(issue: z.core.$ZodIssue, schema: z.ZodType): Issue[] {
  const path = issue.path.join(".");
  if (issue.code === "invalid_key") return issue.issues.map(({ message }) => ({ path, message }));
  if (issue.code !== "unrecognized_keys") return [{ path, message: issue.message }];
  const declared = issue.path.length === 0 && schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
  return issue.keys.map((key) => undeclaredIssue(issue.path, key, declared));
}
