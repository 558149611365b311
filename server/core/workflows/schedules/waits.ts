import { z } from "zod";
import { decideAccess, explainVerdict } from "../../access/tool-access";
import { mostEffectOf, describeConsent } from "../../consent/decide-consent";
import { rulesOn } from "../../consent/rules/binding";
import type { Catalog, CatalogTool } from "../../catalog/catalog";
import type { Caller } from "../../identity/caller";
import { runLimits } from "../runs/limits";
import { toolNamesOf, type Plan } from "../workflow";

export const waitShape = z.object({
  step: z.int().nullable().describe("Null for an allowed tool of instructions mode."),
  tool_name: z.string(),
  waits_for: z.enum(["confirmation", "approval"]),
  always: z.boolean().describe("False if it depends on the arguments, or on the model's choice."),
  minutes: z.int().describe("How long it waits before the run fails."),
  consent_lifts: z.boolean().describe("Whether the author's standing consent would spare it."),
});
type Wait = z.output<typeof waitShape>;

function waitOf(setter: Caller, tool: CatalogTool, isConsented: boolean) {
  const { needs_approval, needs_confirmation } = describeConsent(setter, tool);
  const rules = rulesOn(setter, { id: tool.id, service: tool.service, effect: mostEffectOf(tool) });
  const approving = rules.filter(({ terms }) => terms.demand === "approval");
  const approval = approving.length > 0 && {
    ...({ waits_for: "approval", always: needs_approval } as const),
    minutes: Math.min(...approving.map(({ terms }) => terms.expires_after_minutes)),
  };
  const mayConfirm = !needs_approval && !isConsented && (needs_confirmation || rules.length > approving.length);
  const confirmation = mayConfirm && {
    ...({ waits_for: "confirmation", always: needs_confirmation } as const),
    minutes: runLimits.confirmationHours * 60,
  };
  return [approval, confirmation].filter((wait) => wait !== false);
}

/** What will hold up, or stop, a run that nobody watches. */
export function foresee(catalog: Catalog, setter: Caller, plan: Plan, isConsented: boolean) {
  const [waits, refusals] = [[] as Wait[], [] as string[]];
  const isTemplate = plan.mode === "template";
  for (const [index, tool_name] of toolNamesOf(plan).entries()) {
    const tool = catalog.tools.get(tool_name);
    const verdict = tool?.isOffered ? decideAccess(setter, tool.service, tool) : undefined;
    if (!tool || !verdict?.allowed) {
      const cause = verdict ? explainVerdict(verdict) : "it is no longer offered";
      refusals.push(`Scheduled runs can't use \`${tool_name}\`${isTemplate ? ` in step ${index + 1}` : ""}: ${cause}.`);
      continue;
    }
    for (const wait of waitOf(setter, tool, isConsented)) {
      const consent_lifts = isTemplate && wait.waits_for === "confirmation";
      waits.push({
        step: isTemplate ? index + 1 : null,
        tool_name,
        ...wait,
        always: isTemplate && wait.always,
        consent_lifts,
      });
    }
  }
  return { waits, refusals };
}

const spanOf = (minutes: number) =>
  minutes >= 120 && minutes % 60 === 0 ? `${minutes / 60} hours` : `${minutes} minutes`;

export function describeWait({ step, tool_name, waits_for, always, minutes }: Wait): string {
  const what = step ? `Step ${step} (\`${tool_name}\`)` : `A call of \`${tool_name}\``;
  const whom = waits_for === "approval" ? "an approval" : "a confirmation in its author's inbox";
  return `${what} ${always ? "will" : "may"} wait up to ${spanOf(minutes)} for ${whom}.`;
}
