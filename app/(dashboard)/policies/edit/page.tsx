import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { EditorView } from "@/components/policies/editor-view";
import { editorParams, pickerInput } from "@/components/policies/policy-params";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Policy editor"));

function preloadStep(target_user_id: string, tool_name: string): Promise<void>[] {
  if (!target_user_id)
    return [
      preload(trpc.list_users.queryOptions(pickerInput())),
      preload(trpc.list_groups.queryOptions(pickerInput())),
    ];
  if (!tool_name) return [preload(trpc.list_policy_tools.queryOptions(pickerInput()))];
  return [
    preload(trpc.get_tool_parameter_policy.queryOptions({ target_user_id, tool_name })),
    preload(trpc.list_policy_fields.queryOptions({ tool_name })),
    preload(trpc.preview_parameter_policies.queryOptions({ target_user_id, tool_name, policies: [] })),
  ];
}

export default async function PolicyEditorPage({ searchParams }: PageProps<"/policies/edit">) {
  const me = await requireMe();
  if (!me.actions.includes("tool-permissions:Read")) return <PageNotAllowed />;
  const { subject, tool } = await createLoader(editorParams)(searchParams);
  await Promise.all(preloadStep(subject, tool));
  return (
    <WithQueries>
      <EditorView />
    </WithQueries>
  );
}
