import { randomUUID } from "node:crypto";
import { consentRequestOf, startAuthorization } from "@/test/support/authorize";
import { notePath } from "@/test/support/operation-things";
import type { Fields, Stage } from "./stage";

// An operation that is not named here is sent the least input that it takes. One that then fails, fails the run.

type Scene = Stage & { thing(name: string): Promise<string> };

interface Case {
  /** It needs things that were made for it, and not those of the population: it would use them up, say. */
  isOnNew?: true;
  /** It is timed for an admin too. */
  changesRights?: true;
  /** Laid over the least input. */
  input?: (scene: Scene, plain: Fields) => Fields | Promise<Fields>;
  /** Undoes what would hinder later operations. It is given the input and the answer in one. */
  tidy?: (stage: Stage, fields: Fields) => unknown;
}

const needsProvider = "It needs an identity provider.";
const needsDatabase = "It needs a database to connect to; see --suite databases.";
const isOutside = "It asks a public directory, and nothing of the organization.";

export const leftOut: Record<string, string> = {
  claim_instance: "It works only on an empty instance.",
  reset_password: "Its token comes only by mail.",
  search_mcp_registry: isOutside,
  search_apis_guru: isOutside,
  test_connector: needsDatabase,
  list_service_tables: needsDatabase,
  try_query: needsDatabase,
  add_sso_provider: needsProvider,
  update_sso_provider: needsProvider,
  remove_sso_provider: needsProvider,
  unlink_identity: needsProvider,
  fund_agent_wallet: "It needs a payment provider.",
};

const newName = () => `n${randomUUID().slice(0, 8)}`;

/** Names and addresses that must not be taken. */
export function commonFields(input: Fields): Fields {
  return {
    ...input,
    ...("name" in input && { name: newName() }),
    ...("email" in input && { email: `${newName()}@example.com` }),
  };
}

const given = (fields: Fields): Case => ({ input: () => fields });
const each = (names: string, one: Case) => Object.fromEntries(names.split(" ").map((name) => [name, one]));
const pick = (fields: Fields, names: string[]) => Object.fromEntries(names.map((name) => [name, fields[name]]));
const then = (operation: string, ...names: string[]): Case => ({
  tidy: ({ make }, fields) => make(operation, pick(fields, names)),
});

/** Runs another operation first, on the same input and `more`. */
const after = (operation: string, more: Fields = {}): Case => ({
  input: ({ make }, plain) => make(operation, { ...plain, ...more }).then(() => ({})),
});

const rights = { changesRights: true } as const;
const onNew = { isOnNew: true } as const;
const notes = { document: "notes.md", content: "Text" };
const oauthApp = {
  client_id: "id",
  authorize_url: "https://sign-in.example/authorize",
  token_url: "https://sign-in.example/token",
};

const invite = ({ make }: Scene) => make<{ user_id: string; link: string }>("invite_user", commonFields({ email: "" }));
const invitationToken = async (scene: Scene) => ({
  token: new URL((await invite(scene)).link).searchParams.get("token"),
});
const newRequest = async ({ url, surroundings: { client_id } }: Scene) => ({
  request: await consentRequestOf((await startAuthorization(url, { params: { client_id } })).authorizeUrl),
});
const newDocument = async ({ make }: Scene) => {
  const document = `${newName()}.md`;
  for (const content of ["First", "Second"]) await make("update_context", { document, content });
  return { document };
};
const newGroupFile = ({ oneOf, population }: Scene) => ({
  yaml: JSON.stringify({ groups: [{ name: newName(), deny_tools: [oneOf(population.tools).toolName] }] }),
});
const scheduleVersion = async ({ ask }: Scene, { workflow_id }: Fields) => ({
  expected_version: (await ask("get_workflow", { workflow_id })).version,
});

async function addPlainApi({ make, surroundings }: Scene) {
  const service = newName();
  await make("add_service", {
    name: service,
    kind: "http",
    url: surroundings.hook.origin,
    allow_private_network: true,
  });
  return { service, request: { method: "GET", path: "/notes" } };
}

/** An organization has one at most. */
async function newPaymentWallet({ ask, make }: Scene, isWanted = true) {
  const addressNow = async () =>
    (await ask<{ wallet: { address: string } | null }>("get_payment_wallet")).wallet?.address;
  const old = await addressNow();
  if (old) await make("delete_payment_wallet", { address: old });
  if (isWanted) await make("create_payment_wallet", { network: "base-sepolia" });
  return { address: await addressNow() };
}
const withPaymentWallet: Case = { input: (scene) => newPaymentWallet(scene).then(() => ({})) };

export const cases: Record<string, Case | undefined> = {
  batch_execute_tools: given({ calls: Array(10).fill({ tool_name: "up_echo", arguments: { message: "hello" } }) }),
  list_workflows: given({ scope: "all" }),
  delete_parameter_defaults: after("set_parameter_defaults", { defaults: { message: "hello" } }),
  set_parameter_defaults: then("delete_parameter_defaults", "service", "scope"),
  set_embeddings: then("delete_embeddings"),
  delete_embeddings: {
    input: ({ make, surroundings }) => make("set_embeddings", surroundings.embeddings.settings).then(() => ({})),
  },
  update_ai_settings: given({ use_internal_tools: false }),
  ...each("test_ai_model delete_ai_model", {
    input: ({ make, surroundings }) => make("set_ai_model", surroundings.model.settings).then(() => ({})),
  }),

  ...each(
    "store_credential save_connection set_connection_rule set_oauth_app delete_service refresh_service review_tool_changes",
    onNew,
  ),
  ...each("delete_oauth_app start_sign_in", { ...onNew, ...after("set_oauth_app", oauthApp) }),
  add_service: {
    input: ({ surroundings }) => ({
      name: newName(),
      kind: "mcp",
      url: surroundings.upstream.url,
      allow_private_network: true,
    }),
    tidy: ({ make }, { name }) => make("delete_service", { service: name }),
  },
  update_service: { input: () => ({ display_name: newName() }) },
  reimport_service: { ...onNew, input: ({ surroundings }) => ({ url: surroundings.upstream.url }) },
  update_tool: { input: () => ({ tips: newName() }) },
  promote_request: { input: addPlainApi },
  delete_tool: {
    async input(scene) {
      const [api, name] = [await addPlainApi(scene), newName()];
      await scene.make("promote_request", { ...api, name });
      return { tool_name: `${api.service}_${name}` };
    },
  },

  update_skill: given({ summary: "Another." }),
  create_skill_folder: given({ path: "scripts" }),
  share_skill: given({ visibility: "internal" }),
  import_skill: then("delete_skill", "skill_id"),
  upload_skill_file: given({ path: notePath }),
  ...each("update_context update_organization_context", given(notes)),
  ...each("list_context_revisions get_context_revision restore_context_revision delete_context_document", {
    input: newDocument,
  }),

  ...each("accept_schedule set_schedule_consent", { input: scheduleVersion }),
  share_workflow: given({ force: true }),

  submit_rating: { input: ({ make }, { tool_name }) => make("execute_tool", { tool_name }).then(() => ({})) },
  delete_my_rating: {
    async input({ make }, { tool_name }) {
      await make("execute_tool", { tool_name });
      return make("submit_rating", { tool_name, rating: 4 }).then(() => ({}));
    },
  },
  set_tool_price: {
    tidy: ({ make }, { tool_name }) => make("set_tool_price", { tool_name, price_per_call_cents: null }),
  },
  ...each("update_spending_limits set_default_spending_limits", {
    input: ({ oneOf }) => ({ daily_limit_cents: oneOf([5000, 6000, 7000]) }),
  }),
  create_payment_wallet: { input: (scene) => newPaymentWallet(scene, false).then(() => ({})) },
  delete_payment_wallet: { input: (scene) => newPaymentWallet(scene) },
  ...each("update_payment_wallet sign_withdrawal set_service_payments", withPaymentWallet),
  delete_service_payments: after("set_service_payments", { max_price_usdc: "0.05" }),

  ...each("pause_key pause_connection delete_consent_rule", onNew),
  pause_agent: onNew,
  resume_key: after("pause_key"),
  resume_agent: { ...onNew, ...after("pause_agent") },
  resume_connection: after("pause_connection"),
  pause_writes: then("resume_writes"),
  resume_writes: after("pause_writes"),
  create_consent_rule: then("delete_consent_rule", "rule_id"),

  update_user: { ...rights, input: () => ({ name: newName() }) },
  ...each("remove_user delete_group", { ...rights, ...onNew }),
  ...each(
    "create_agent invite_user set_user_tool_permission set_user_service_permission apply_access_preset set_tool_parameter_policy set_policy_attachment",
    rights,
  ),
  renew_invitation: { input: async (scene) => ({ user_id: (await invite(scene)).user_id }) },
  update_group: { ...rights, input: async (scene) => ({ add_user_ids: [await scene.thing("user_id")] }) },
  create_key: { ...rights, input: async (scene) => ({ user_id: await scene.thing("user_id") }) },
  batch_set_user_permissions: {
    ...rights,
    input: ({ oneOf, population }) => ({
      target_user_id: oneOf(population.groupIds),
      operations: [...new Set(Array.from({ length: 20 }, () => oneOf(population.tools).toolName))].map((name) => ({
        type: "tool",
        name,
        enabled: true,
      })),
    }),
  },
  delete_tool_parameter_policy: {
    ...rights,
    input: ({ make }, plain) =>
      make("set_tool_parameter_policy", { ...plain, policy_type: "max_length", policy_value: { value: 10 } }).then(
        () => ({}),
      ),
  },
  set_parameter_policies: rights,
  revoke_scim_token: after("create_scim_token"),
  ...each("get_authorization decide_authorization check_authorization", { input: newRequest }),

  create_webhook: { ...given({ allow_private_network: true }), ...then("delete_webhook", "webhook_id") },
  export_tool_logs: { input: async (scene) => ({ user_id: await scene.thing("user_id") }) },
  update_retention: given({ record_days: 30, dry_run: true }),
  set_organization_plan: { input: async (scene) => ({ organization_id: await scene.thing("org_id") }) },
  switch_organization: { input: async (scene) => ({ organization_id: await scene.thing("org_id") }) },
  update_organization: { input: () => ({ name: newName() }) },
  plan_configuration: { input: newGroupFile },
  apply_configuration: {
    async input(scene) {
      const file = newGroupFile(scene);
      return { ...file, plan_id: (await scene.make("plan_configuration", file)).plan_id };
    },
  },
  change_password: {
    input: ({ site: { login } }) => ({ current_password: login.password, new_password: login.password }),
  },
  read_invitation: { input: invitationToken },
  accept_invitation: { input: async (scene) => ({ ...(await invitationToken(scene)), password: randomUUID() }) },
};
