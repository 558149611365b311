import type { Operation } from "@/server/core/operations/operation";
import { jsonSchemaOf } from "@/server/platform/json-schemas";
import { cron, notePath, statements, type Surroundings, type Things } from "./operation-things";

// A valid input for any operation. A new required field that names nothing gets its value here.

type Fields = Record<string, unknown>;

/** Valid values for the fields that name nothing. */
const plainValues = ({ hook }: Surroundings): Fields => ({
  name: "name",
  progress_id: "any",
  query: "message",
  email: "someone@example.com",
  enabled: true,
  attached: true,
  version: 1,
  plan: "enterprise",
  description: "A skill.",
  body: "Do it.",
  path: notePath,
  from_path: notePath,
  to_path: "moved.md",
  content: "Text",
  pattern: "text",
  executable: true,
  file: "---\nname: imported\ndescription: A skill.\n---\nDo it.",
  limit_publishing: false,
  document: "notes.md",
  time_zone: "UTC",
  dismissed: false,
  yaml: "version: 1",
  plan_id: "any",
  cron,
  expected_version: 1,
  consented: true,
  wait_id: 1,
  sql: "select 1",
  preset: "clear",
  decision: "dismiss",
  scope: "organization",
  arguments: { message: "hello" },
  calls: [{ tool_name: "any" }],
  operations: [{ type: "service", name: "any", enabled: true }],
  statements,
  field_name: "message",
  policy_type: "max_length",
  policy_value: { value: 10 },
  defaults: { message: "hello" },
  demand: "confirmation",
  audience: "admins",
  rule: "either",
  client_id: "id",
  credential: { type: "bearer", token: "some-token" },
  url: hook.origin,
  rating: 4,
  method: "crypto",
  amount_cents: 100,
  price_per_call_cents: 5,
  network: "base-sepolia",
  max_price_usdc: "0.05",
  amount_usdc: "1",
});

const anyAddress = `0x${"1".repeat(40)}`;
const byInstructions = { execution_mode: "instructions", instructions: "Do it." };

/** Fields that are optional only because another can stand in, and values that differ from the plain ones. */
const particularValues = ({ model, embeddings, request }: Surroundings): Record<string, Fields | undefined> => ({
  store_credential: { credential_value: "some-token" },
  set_oauth_app: { authorize_url: "https://sign-in.example/authorize", token_url: "https://sign-in.example/token" },
  decide_approval: { decision: "reject" },
  delete_skill_folder: { path: "docs" },
  diff_skill_file: { path: "SKILL.md" },
  create_workflow: byInstructions,
  update_workflow: byInstructions,
  set_ai_model: model.settings,
  decide_workflow_step: { decision: "confirm" },
  set_embeddings: embeddings.settings,
  get_authorization: { request },
  decide_authorization: { request, approve: true },
  report_tool: { reason: "broken" },
  update_report: { status: "resolved" },
  sign_withdrawal: { to: anyAddress },
  delete_payment_wallet: { address: anyAddress },
  export_tool_logs: { format: "jsonl" },
});

export const fieldsOf = ({ input }: Pick<Operation, "input">) =>
  jsonSchemaOf(input, "input") as { required?: string[]; properties: Fields };

/** A workflow's operations mean a run by `execution_id`. */
export const thingNameOf = ({ name }: Pick<Operation, "name">, field: string) =>
  field === "execution_id" && name.includes("workflow") ? "workflow_execution_id" : field;

/** The least that it needs, and `extraField`. */
export async function inputFor(
  surroundings: Surroundings,
  operation: Pick<Operation, "name" | "input">,
  things: Things,
  extraField?: string,
): Promise<Fields> {
  const { required = [], properties } = fieldsOf(operation);
  const [plain, particular] = [plainValues(surroundings), particularValues(surroundings)[operation.name]];
  const always = ["scope", "arguments", "policy_value", "change_ids"].filter(
    (name) => name in properties && !(name === "arguments" && operation.name === "promote_request"),
  );
  const draft = operation.name === "replay_rule" && extraField !== "policies" ? ["access_rule"] : [];
  const target =
    /^(create|replace)_consent_rule$/.test(operation.name) && extraField !== "service" ? ["tool_name"] : [];
  const subject = operation.name === "execute_workflow" && !extraField ? ["workflow_id"] : [];
  const tools = particular === byInstructions ? ["allowed_tools"] : [];
  const input: Fields = {};
  for (const name of [
    ...required,
    ...subject,
    ...tools,
    ...draft,
    ...target,
    ...always,
    ...(extraField ? [extraField] : []),
  ])
    input[name] = (await things[thingNameOf(operation, name)]?.()) ?? plain[name];
  return { ...input, ...particular };
}
