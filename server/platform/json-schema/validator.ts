import { Ajv, type ErrorObject } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { invalidArgument, invalidArguments, undeclaredIssue, type Issue } from "../invalid-arguments";
import { isJsonObject, stringifyJson, type Json, type JsonObject } from "../json";
import { limits, megabyte } from "../limits";
import { exactKeywords, withStandIns } from "./exact-keywords";
import { TimeBudget } from "./time-budget";

/** Throws `INVALID_ARGUMENTS` unless the arguments fit. It never changes them. */
export type ArgumentCheck = (args: JsonObject) => void;

// Listing every fault costs memory for each one, so large or intricate arguments are told their first.
const maxCharactersForAllFaults = 32_000;
const msForAllFaults = () => 50;
// Nested branches report the same few faults over and over.
const maxFaultsRead = 1000;

/** No faults means valid. Answers nothing if the time ran out. */
type FaultFinder = (data: Json, allowedMs: () => number) => ErrorObject[] | undefined;

/** Throws a plain `Error` if the schema is unusable. */
export function compileArgumentCheck(schema: JsonObject): ArgumentCheck {
  const findFirstFault = compile(schema, false);
  let findAllFaults: FaultFinder | undefined;
  return (args) => {
    const data = withStandIns(args);
    let faults = findFirstFault(data, () => allowedMsFor(args));
    if (!faults) throw invalidArgument("", "takes too long to check against the tool's schema. Send a simpler one");
    if (faults.length === 0) return;
    if (stringifyJson(args).length <= maxCharactersForAllFaults) {
      findAllFaults ??= compile(schema, true);
      faults = findAllFaults(data, msForAllFaults) ?? faults;
    }
    throw invalidArguments(faults.map(toIssue));
  };
}

function allowedMsFor(args: JsonObject): number {
  return limits.schemaCheckMs * (1 + stringifyJson(args).length / megabyte);
}

function compile(schema: JsonObject, allErrors: boolean): FaultFinder {
  const budget = new TimeBudget();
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
    code: { regExp: budget.regExp, optimize: false },
  });
  budget.watch(ajv);
  ajv.removeKeyword("id");
  for (const definition of exactKeywords) ajv.removeKeyword(definition.keyword).addKeyword(definition);
  // An asynchronous validator answers with a promise, which would read as "valid".
  const { $async: _ignored, ...synchronous } = schema;
  const validate = ajv.compile(withStandIns(synchronous) as JsonObject);
  return (data, allowedMs) => {
    const isValid = budget.run(() => validate(data), allowedMs);
    return isValid === undefined ? undefined : (validate.errors?.slice(0, maxFaultsRead) ?? []);
  };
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
