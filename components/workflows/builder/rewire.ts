import type { Translate } from "@/components/i18n/translate";
import { controlOf, type ArgumentDraft } from "@/components/tools/argument-texts";
import { parseText, soleReference, writeReference, type Reference } from "@/server/core/workflows/wiring/references";

/** Loose, so that one broken or half-typed reference hides none of the others. */
const braced = /\{\{(?!\{)(?:(?!\{\{).)*?\}\}/gs;

/** In place of the number of a step that is gone. It can't be saved, and never comes to mean the next step. */
const removedStart = "{{steps.removed.";

export const looksLikeReference = (text: string) => text.match(braced)?.[0] === text;

/** The odd items are the references. */
export const splitAtReferences = (text: string) => text.split(new RegExp(`(${braced.source})`, "s"));

export function parseReference(text: string): Reference | undefined {
  try {
    return soleReference(parseText(text));
  } catch {
    return undefined;
  }
}

export const writeRemoved = ({ path }: Reference) =>
  writeReference({ step: 0, path }).replace("{{steps.0.", removedStart);

/** Answers the new text of a reference, or nothing to leave it as it was typed. */
type Rewrite = (reference: Reference) => string | undefined;

/** A part of a JSON string. One that is still being typed may lack its escapes. */
function unescaped(text: string): string {
  try {
    return JSON.parse(`"${text}"`) as string;
  } catch {
    return text;
  }
}

function rewriteText(text: string, isJson: boolean, rewrite: Rewrite): string {
  const isQuoted = isJson && !looksLikeReference(text.trim());
  return text.replace(braced, (typed) => {
    const reference = parseReference(isQuoted ? unescaped(typed) : typed);
    const next = reference && rewrite(reference);
    if (next === undefined) return typed;
    return isQuoted ? JSON.stringify(next).slice(1, -1) : next;
  });
}

/** Works on what is typed, so that references also follow their steps in a field that can't be read yet. */
export function rewire(draft: ArgumentDraft, rewrite: Rewrite): ArgumentDraft {
  if ("json" in draft) return { ...draft, json: rewriteText(draft.json, true, rewrite) };
  const jsonNames = draft.fields.filter(({ shape }) => controlOf(shape) !== "text").map(({ name }) => name);
  const texts = [...draft.texts].map(
    ([name, text]) => [name, rewriteText(text, jsonNames.includes(name), rewrite)] as const,
  );
  return { ...draft, texts: new Map(texts) };
}

export function referencesOf(draft: ArgumentDraft): Reference[] {
  const found: Reference[] = [];
  rewire(draft, (reference) => void found.push(reference));
  return found;
}

/** What moving or removing a step has broken in this text, for the step with this number. */
export function brokenWiring(t: Translate, text: string, stepNumber: number): string | undefined {
  if (text.includes(removedStart)) return t("It used the result of a step that was removed. Pick another value.");
  const late = referencesOf({ json: text }).find(({ step }) => step !== undefined && step >= stepNumber);
  if (late?.step === undefined) return undefined;
  return t("Step {step} doesn't run before this one, so it has no result yet. Move a step, or pick again.", {
    step: late.step,
  });
}
