import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import type { Member } from "@/components/api/types";
import { useViewer } from "@/components/shell/viewer";
import { memberChoicesInput } from "./member-params";

/** Empty for someone who may not see the members. */
export function useMemberChoices(): Member[] {
  const trpc = useTRPC();
  const enabled = useViewer().may("members:Read");
  return useQuery(trpc.list_users.queryOptions(memberChoicesInput, { enabled })).data?.users ?? [];
}
