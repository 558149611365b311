import { createLoader, type SearchParams } from "nuqs/server";
import { accessInput, serviceRowInput } from "@/components/access/access-params";
import { resolveTabs, subjectTabParams, type SubjectTab } from "@/components/access/subject-tab-params";
import { changeListInput, changeParams } from "@/components/history/change-params";
import { keyListInput } from "@/components/keys/key-params";
import { groupMembersInput } from "@/components/members/member-params";
import { preload, trpc } from "./api";
import { requireMe } from "./viewer";

/** Loads what the open tab of a member's, a group's or the organization's page shows. */
export async function preloadSubjectTab(
  subjectId: string,
  tabs: readonly SubjectTab[],
  searchParams: Promise<SearchParams>,
): Promise<void> {
  const params = await createLoader(subjectTabParams(tabs))(searchParams);
  switch (resolveTabs(await requireMe(), tabs, params.tab).current) {
    case "access":
      await Promise.all([
        preload(trpc.list_user_access.queryOptions(accessInput(subjectId, params))),
        params.service && preload(trpc.list_user_access.queryOptions(serviceRowInput(subjectId, params.service))),
      ]);
      return;
    case "actions":
      return preload(trpc.list_user_actions.queryOptions({ target_user_id: subjectId }));
    case "keys":
      return preload(trpc.list_keys.queryOptions(keyListInput(params.page, subjectId)));
    case "members":
      return preload(trpc.list_users.queryOptions(groupMembersInput(subjectId, params)));
    case "history":
      return preload(
        trpc.list_changes.queryOptions(changeListInput(await createLoader(changeParams)(searchParams), subjectId)),
      );
    default:
      return;
  }
}
