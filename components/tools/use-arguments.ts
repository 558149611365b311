import { useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { useT } from "@/components/i18n/use-t";
import type { JsonObject } from "@/server/platform/json";
import { draftOf, readDraft, type ArgumentDraft, type ArgumentProblems } from "./argument-texts";
import { SchemaShape } from "./schema-shape";

interface ArgumentsOptions {
  schema: JsonObject;
  initial?: JsonObject;
  /** The last submission's. */
  error: unknown;
  /** The path that leads to these values in the error's issues. */
  under?: string;
}

/** Holds an `ArgumentEditor` whose values are sent as they are. `general` is a failure that names none of them. */
export function useArguments({ schema, initial, error, under = "" }: ArgumentsOptions) {
  const t = useT();
  const [draft, setDraft] = useState(() => draftOf(initial));
  const [submitted, setSubmitted] = useState<{ draft: ArgumentDraft; problems?: ArgumentProblems }>();
  const paths = new SchemaShape(schema).properties.map(({ name }) => under + name);
  const { fields, general } = formErrorsOf(error, paths);
  const refused = Object.entries(fields).map(([path, problem = ""]) => [path.slice(under.length), problem] as const);
  const problems = submitted?.draft === draft ? (submitted.problems ?? { fields: new Map(refused) }) : undefined;

  function read(): JsonObject | undefined {
    const { args, problems } = readDraft(draft);
    setSubmitted({ draft, problems: problems?.(t) });
    return args;
  }

  return { editor: { schema, draft, problems, onChange: setDraft }, read, general };
}
