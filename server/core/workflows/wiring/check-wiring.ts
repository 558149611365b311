import type { Issue } from "@/server/platform/invalid-arguments";
import type { JsonObject } from "@/server/platform/json";
import type { Place } from "@/server/platform/result-path";
import { isReference, literalBraces, MalformedReference, parseText, visitWired, writeReference } from "./references";
import type { Part, Reference } from "./references";

function whyNotReadable(reference: Reference, stepNumber: number): string | undefined {
  const { step } = reference;
  if (step === undefined || (step >= 1 && step < stepNumber)) return undefined;
  const text = `holds \`${writeReference(reference)}\``;
  if (step === 0) return `${text}, but steps count from 1`;
  return `${text}, but this is step ${stepNumber}, and a step can use only the results of those before it`;
}

/** The faults of one step's references, and the places whose values only a run will know. */
export function checkWiring(args: JsonObject, stepNumber: number) {
  const issues: Issue[] = [];
  const wired: { place: Place; parts: Part[] }[] = [];
  visitWired(args, (text, place, isKey) => {
    const report = (message: string) => issues.push({ path: place.join("."), message });
    try {
      const parts = parseText(text);
      const references = parts.filter(isReference);
      if (references.length === 0) return;
      if (isKey)
        report(`has a reference in its name, where none is read. For two plain braces, write ${literalBraces}`);
      else wired.push({ place, parts });
      for (const reference of references) {
        const fault = whyNotReadable(reference, stepNumber);
        if (fault) report(fault);
      }
    } catch (error) {
      if (!(error instanceof MalformedReference)) throw error;
      report(error.message);
    }
  });
  return { issues, wired };
}
