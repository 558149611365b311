import { isJsonObject, stringifyJson, type Json } from "@/server/platform/json";
import { compareNumbers, equalityKey, isJsonNumber } from "@/server/platform/json-schema/decimals";
import { linearPattern } from "@/server/platform/json-schema/safe-pattern";
import { shorten } from "@/server/platform/text";
import { unusualAddressCharacters, type ParsingBudget } from "@/server/platform/addresses";
import { compileDenylist, kindOf } from "./denylist";
import { coversDomain, domainsIn } from "./domains";
import { boundsOf, configuredValue, listedValues, type ConstraintType, type PolicyRule } from "./parameter-policy";
import type { Problem } from "./violation";

/** Answers what is wrong with a field's value, if anything. `undefined` is an omitted field. */
export type Constraint = (value: Json | undefined, budget: ParsingBudget) => Problem | undefined;
type ValueCheck = (value: Json, budget: ParsingBudget) => Problem | undefined;

const listOut = (texts: string[]) => shorten(texts.join(", "), 500);
const limitOf = (rule: PolicyRule) => configuredValue(rule) as number;

/** What each constraint asks, in words that read on from the field's name. */
export const demands: Record<ConstraintType, (rule: PolicyRule) => string> = {
  required_override: () => "must be given, and not be blank",
  allowlist: (rule) =>
    listedValues(rule).length === 0
      ? "takes no value"
      : `must be one of ${listOut(listedValues(rule).map((value) => stringifyJson(value)))}`,
  denylist: (rule) =>
    `must be a ${[...new Set(listedValues(rule).map(kindOf))].join(" or ")} other than ` +
    `${listOut(listedValues(rule).map((value) => stringifyJson(value)))}, in any letter case`,
  domain_allowlist: (rule) =>
    listedValues(rule).length === 0
      ? "takes no address or URL"
      : `must hold only addresses or URLs at ${listOut(listedValues(rule) as string[])}`,
  pattern: (rule) => `must be text that matches ${configuredValue(rule) as string}`,
  range(rule) {
    const { min, max } = boundsOf(rule);
    if (min === undefined) return `must be a number of at most ${String(max)}`;
    return `must be a number ${max === undefined ? `of at least ${String(min)}` : `from ${String(min)} to ${String(max)}`}`;
  },
  max_length: (rule) => `must be text of at most ${limitOf(rule)} characters`,
  max_items: (rule) => `must be a list of at most ${limitOf(rule)} items`,
};

/** `joinsAddresses` says that a policy adds addresses to this field, which makes its text a list. */
export function compileConstraint(rule: PolicyRule, joinsAddresses = false): Constraint {
  const type = rule.type as ConstraintType;
  const problem = { demand: demands[type](rule) };
  const demanding =
    (passes: (value: Json, budget: ParsingBudget) => boolean): ValueCheck =>
    (value, budget) =>
      passes(value, budget) ? undefined : problem;

  // Each address is judged alone, or the one that a policy adds could pass for all.
  const entriesOf = (text: string) => (joinsAddresses ? text.split(", ") : [text]);

  switch (type) {
    case "required_override":
      return (value) => (value === undefined || isBlank(value) ? problem : undefined);
    case "allowlist": {
      const keys = new Set(listedValues(rule).map(equalityKey));
      const isListed = (value: Json) => keys.has(equalityKey(value));
      const isListedEach = (value: Json) => typeof value === "string" && entriesOf(value).every(isListed);
      return onEveryElement(demanding((value) => isListed(value) || isListedEach(value)));
    }
    case "denylist": {
      const kinds = new Set(listedValues(rule).map(kindOf));
      const isDenied = compileDenylist(listedValues(rule));
      return onEveryElement(demanding((value, budget) => kinds.has(kindOf(value)) && !isDenied(value, budget)));
    }
    case "domain_allowlist":
      return onEveryElement(domainCheck(new Set(listedValues(rule) as string[]), problem));
    case "pattern": {
      const pattern = linearPattern(configuredValue(rule) as string);
      const matches = (text: string) => pattern.test(text);
      return onEveryElement(demanding((value) => typeof value === "string" && entriesOf(value).every(matches)));
    }
    case "range": {
      const { min, max } = boundsOf(rule);
      return unlessOmitted(
        demanding(
          (value) =>
            isJsonNumber(value) &&
            (min === undefined || compareNumbers(value, min) >= 0) &&
            (max === undefined || compareNumbers(value, max) <= 0),
        ),
      );
    }
    case "max_length":
      return unlessOmitted(demanding((value) => typeof value === "string" && fitsLength(value, limitOf(rule))));
    case "max_items":
      return unlessOmitted(demanding((value) => Array.isArray(value) && value.length <= limitOf(rule)));
  }
}

function unlessOmitted(check: ValueCheck): Constraint {
  return (value, budget) => (value === undefined ? undefined : check(value, budget));
}

function onEveryElement(check: ValueCheck): Constraint {
  return unlessOmitted((value, budget) => {
    if (!Array.isArray(value)) return check(value, budget);
    for (const element of value) {
      const problem = check(element, budget);
      if (problem) return problem;
    }
    return undefined;
  });
}

function domainCheck(entries: ReadonlySet<string>, { demand }: Problem): ValueCheck {
  return (value, budget) => {
    const domains = typeof value === "string" ? domainsIn(value, budget) : undefined;
    if (!domains) {
      const bound = `, with at most ${unusualAddressCharacters} characters of lists in unusual forms`;
      return { demand: `${demand}, written plainly${budget.characters < 0 ? bound : ""}` };
    }
    const found = domains.find((domain) => !coversDomain(entries, domain));
    return found === undefined ? undefined : { demand, found };
  };
}

function isBlank(value: Json): boolean {
  if (typeof value === "string") return value.trim() === "";
  return value === null || ((Array.isArray(value) || isJsonObject(value)) && Object.keys(value).length === 0);
}

/** In code points, as JSON Schema counts. */
export const characterCount = (text: string) => Array.from(text).length;

function fitsLength(text: string, limit: number): boolean {
  return text.length <= limit || (text.length <= 2 * limit && characterCount(text) <= limit);
}
