import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import type { OptionSource, PickerOption } from "@/components/pickers/option-sources";
import { writeReference, type Reference } from "@/server/core/workflows/wiring/references";
import { isJsonObject, stringifyJson, type Json } from "@/server/platform/json";
import { eachItem, parseResultPath, readPath, type ResultPath } from "@/server/platform/result-path";
import type { InputDraft } from "./draft";
import { parseReference } from "./rewire";

export interface EarlierStep {
  toolName: string;
  /** A real result, where there has been one. */
  sample: Json | undefined;
}

const maxPathsOfResult = 500;
const maxOptions = 50;

/** The shallow ones first. A list shows its first item, and then every item. */
function pathsIn(sample: Json): ResultPath[] {
  const found: [ResultPath, Json | undefined][] = [[[], sample]];
  for (const [path, value] of found) {
    if (found.length >= maxPathsOfResult) break;
    if (Array.isArray(value) && value.length > 0) found.push([[...path, 0], value[0]], [[...path, eachItem], value[0]]);
    if (!isJsonObject(value)) continue;
    for (const [key, item] of Object.entries(value).slice(0, maxPathsOfResult)) found.push([[...path, key], item]);
  }
  return found.map(([path]) => path).filter((path) => path.length > 0 && path.at(-1) !== eachItem);
}

function preview(t: Translate, value: Json | undefined): string {
  if (Array.isArray(value)) return t("list of {count, plural, one {# item} other {# items}}", { count: value.length });
  return isJsonObject(value) ? "object" : stringifyJson(value ?? null).slice(0, 60);
}

function optionOf(reference: Reference, detail: string | undefined): PickerOption {
  const id = writeReference(reference);
  return { id, name: id.slice(2, -2), detail };
}

/** No sample shows every path, so whatever is typed is offered too. */
function typedOptions(t: Translate, query: string, earlier: EarlierStep[]): PickerOption[] {
  const whole = parseReference(`{{${query.replace(/^\{\{|\}\}$/g, "")}}}`);
  if (whole) return (whole.step ?? 0) <= earlier.length ? [optionOf(whole, t("as typed"))] : [];
  const path = query ? parseResultPath(query) : undefined;
  if (!path) return [];
  return earlier
    .map(({ toolName }, index) => optionOf({ step: index + 1, path }, t("as typed, from {toolName}", { toolName })))
    .reverse();
}

/** The inputs, and the results of the steps before one, the nearest first. */
export function referenceSource(t: Translate, inputs: InputDraft[], earlier: EarlierStep[]): OptionSource {
  return {
    noun: msg("inputs and results, or type a path"),
    find(query) {
      const ofInputs = inputs
        .filter(({ wiredName }) => wiredName)
        .map(({ wiredName, description, type }) => optionOf({ path: [wiredName] }, description || type));
      const ofSteps = earlier.map(({ toolName, sample }, index) => [
        optionOf({ step: index + 1, path: [] }, t("all of {toolName}'s result", { toolName })),
        ...pathsIn(sample ?? null).map((path) =>
          optionOf({ step: index + 1, path }, preview(t, readPath(sample, path))),
        ),
      ]);
      const matches = [...ofInputs, ...ofSteps.reverse().flat()].filter(({ name, detail }) =>
        `${name} ${detail ?? ""}`.toLowerCase().includes(query.toLowerCase()),
      );
      const shown = matches.slice(0, maxOptions);
      const typed = typedOptions(t, query, earlier).filter(({ id }) => !shown.some((option) => option.id === id));
      return Promise.resolve({ options: [...shown, ...typed], total: matches.length + typed.length });
    },
  };
}
