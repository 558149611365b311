import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import { lineField } from "../operations/fields";
import { Download, downloadOutput } from "../operations/files";
import { defineOperation, overwrites, reads } from "../operations/operation";
import { commitPlan } from "./commit";
import { exportFile } from "./export/export-file";
import { secretStates } from "./file/placeholders";
import { configurationLimits } from "./limits";
import { makePlan, type MadePlan } from "./plan/make-plan";
import { plannedChange, plannedItem } from "./plan/plan";
import { takeSnapshot } from "./snapshot";

const readsEverything = { scope: "admin", action: "tool-permissions:Read" } as const;

const exportConfiguration = defineOperation({
  name: "export_configuration",
  description:
    "Download services, groups, members, permissions and policies as one YAML file, with no secrets. " +
    "It also needs services:Read, members:Read and policies:Read.",
  route: "GET /configuration",
  input: z.strictObject({}),
  output: downloadOutput,
  givesFile: ["application/yaml"],
  ...readsEverything,
  annotations: reads,
  run: async (context) =>
    new Download(
      "toolgate.yaml",
      "application/yaml",
      await exportFile(context.rows, await takeSnapshot(context), context.core.publicUrl),
    ),
});

const planFields = z.strictObject({
  yaml: z.string().describe("The file's text."),
  secrets: z
    .record(lineField(300), z.string().max(32_768))
    .refine(
      (given) => Object.keys(given).length <= configurationLimits.secrets,
      `must have at most ${configurationLimits.secrets} entries`,
    )
    .default({})
    .describe("Values for its placeholders, by name. One that is left out keeps what is stored."),
  prune: z.boolean().default(false).describe("Delete what the file's sections leave out, but for people and agents."),
  ask_first: z
    .boolean()
    .default(false)
    .describe(
      "Answer CONFIRMATION_REQUIRED if reading a service's tools would send one of `secrets` or start a program.",
    ),
});

const planShape = z.object({
  plan_id: z.string().describe("For apply_configuration."),
  changes: z.array(plannedChange),
  kept: z.array(plannedItem).describe("What is here and not in the file, and stays."),
  secrets: z
    .array(z.object({ name: z.string(), state: z.enum(secretStates), services: z.array(z.string()) }))
    .describe("The file's placeholders."),
  warnings: z.array(z.string()),
});

const describePlan = ({ id, plan: { changes, kept, secrets, warnings } }: MadePlan): z.output<typeof planShape> => ({
  ...{ plan_id: id, changes, kept, warnings: [...warnings] },
  secrets: [...secrets.uses]
    .map(([name, { state, services }]) => ({ name, state, services: [...services].sort() }))
    .sort((a, b) => (a.name < b.name ? -1 : 1)),
});

const planConfiguration = defineOperation({
  name: "plan_configuration",
  description:
    "Say what applying a configuration file would create, change and delete. It stores nothing, but reads the tools " +
    "of services that are new or have moved. It needs what export_configuration does, and each change's own action.",
  route: "POST /configuration/plan",
  input: planFields,
  output: planShape,
  ...readsEverything,
  // Not a read: it may start a program, and a read can be sent in an address.
  annotations: { ...overwrites, destructiveHint: false, openWorldHint: true },
  maxRequestBytes: limits.importRequestBytes,
  run: async (context, input) => describePlan(await makePlan(context, input)),
});

const applyConfiguration = defineOperation({
  name: "apply_configuration",
  description: "Apply a configuration file, all or nothing. CONFLICT if that would no longer be the plan that you saw.",
  route: "POST /configuration/apply",
  input: planFields.extend({ plan_id: lineField(100).describe("From plan_configuration, for the same input.") }),
  output: planShape,
  ...readsEverything,
  annotations: { ...overwrites, openWorldHint: true },
  maxRequestBytes: limits.importRequestBytes,
  async run(context, { plan_id, ...input }) {
    const made = await makePlan(context, input);
    if (made.id !== plan_id)
      throw new ToolgateError(
        "CONFLICT",
        "Things have changed since that plan was made, so nothing was applied. Look at a new plan.",
      );
    if (made.plan.changes.length > 0) await commitPlan(made);
    return describePlan(made);
  },
});

export const configurationOperations = [exportConfiguration, planConfiguration, applyConfiguration] as const;
