import { pageInput, pageParam } from "@/components/api/paging";

export const keyListParams = { page: pageParam };

export function keyListInput(page: number, userId?: string) {
  return { user_id: userId, ...pageInput(page) };
}
