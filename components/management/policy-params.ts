import { pageParam } from "@/components/api/paging";

export const actionPolicyParams = { page: pageParam };
