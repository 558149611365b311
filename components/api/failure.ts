import { capitalized } from "@/components/ui/capitalized";
import type { ErrorBody } from "@/server/platform/errors";

export type Failure = Pick<ErrorBody, "message" | "details"> & { code: ErrorBody["code"] | "UNREACHABLE" };

const unreachable: Failure = {
  code: "UNREACHABLE",
  message: "Toolgate didn't answer. Check that the server is running, then try again.",
  details: {},
};

export function failureOf(error: unknown): Failure {
  return (error as { data?: { error?: ErrorBody } }).data?.error ?? unreachable;
}

export function failureMessageOf(error: unknown): string | undefined {
  return error ? failureOf(error).message : undefined;
}

export interface FormErrors<Name extends string> {
  fields: Partial<Record<Name, string>>;
  /** What belongs to none of the form's fields. */
  general?: string;
}

/** Sorts a failed mutation's complaints under the fields that a form shows. */
export function formErrorsOf<Name extends string>(error: unknown, fieldNames: readonly Name[]): FormErrors<Name> {
  if (!error) return { fields: {} };
  const { message, details } = failureOf(error);
  const issues = (details.issues ?? []) as { path: string; message: string }[];
  const errors: FormErrors<Name> = { fields: {}, general: issues.length === 0 ? message : undefined };
  for (const issue of issues) {
    const name = fieldNames.find((field) => issue.path === field || issue.path.startsWith(`${field}.`));
    if (name) errors.fields[name] ??= `${capitalized(issue.message)}.`;
    else errors.general = message;
  }
  return errors;
}
