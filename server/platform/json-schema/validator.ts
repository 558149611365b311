import { Ajv, type ErrorObject, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { invalidArguments, undeclaredIssue, type Issue } from "../invalid-arguments";
import { isJsonObject, stringifyJson, type JsonObject } from "../json";
import { exactKeywords, withStandIns } from "./exact-keywords";
import { safePattern } from "./safe-pattern";

/** Throws `INVALID_ARGUMENTS` unless the arguments fit. It never changes them. */
export type ArgumentCheck = (args: JsonObject) => void;

// Listing every fault costs memory for each one, so large arguments are told their first.
const maxCharactersForAllFaults = 32_000;

/** Throws a plain `Error` if the schema is unusable. */
export function compileArgumentCheck(schema: JsonObject): ArgumentCheck {
  const findFirstFault = compile(schema, false);
  let findAllFaults: ValidateFunction | undefined;
  return (args) => {
    const data = withStandIns(args);
    if (findFirstFault(data)) return;
    let faults = findFirstFault.errors;
    if (stringifyJson(args).length <= maxCharactersForAllFaults) {
      findAllFaults ??= compile(schema, true);
      findAllFaults(data);
      faults = findAllFaults.errors;
    }
    throw invalidArguments((faults ?? []).map(toIssue));
  };
}

function compile(schema: JsonObject, allErrors: boolean): ValidateFunction {
  const dialect = typeof schema.$schema === "string" ? schema.$schema : "";
  const Dialect = /draft-0[467]/.test(dialect) ? Ajv : dialect.includes("2019-09") ? Ajv2019 : Ajv2020;
  // One instance a schema: an instance keeps all that it compiled, and tenants' `$id`s must not meet.
  const ajv = new Dialect({
    allErrors,
    verbose: true,
    strict: false,
    meta: false,
    validateSchema: false,
    validateFormats: false,
    ownProperties: true,
    inlineRefs: false,
    logger: false,
    code: { regExp: Object.assign((source: string) => safePattern(source), { code: "safePattern" }), optimize: false },
  });
  ajv.removeKeyword("id");
  for (const definition of exactKeywords) ajv.removeKeyword(definition.keyword).addKeyword(definition);
  // An asynchronous validator answers with a promise, which would read as "valid".
  const { $async: _ignored, ...synchronous } = schema;
  return ajv.compile(withStandIns(synchronous) as JsonObject);
}

function toIssue({ keyword, instancePath, params, message = "is not valid", parentSchema }: ErrorObject): Issue {
  const path = instancePath
    .split("/")
    .slice(1)
    .map((part) => part.replaceAll("~1", "/").replaceAll("~0", "~"));
  const { missingProperty, additionalProperty, unevaluatedProperty } = params as Record<string, string | undefined>;
  if (keyword === "required") return { path: [...path, missingProperty].join("."), message: "is required" };

  const undeclared = additionalProperty ?? unevaluatedProperty;
  if (undeclared === undefined) return { path: path.join("."), message };
  const declared: unknown = parentSchema?.properties;
  return undeclaredIssue(path, undeclared, isJsonObject(declared) ? Object.keys(declared) : []);
}
