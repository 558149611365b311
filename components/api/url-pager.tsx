"use client";

import { useQueryState } from "nuqs";
import { Pager } from "@/components/ui/pager";
import { pageParam, pageSize } from "./paging";

/** Turns `?page=`. */
export function UrlPager({ total }: { total: number }) {
  const [page, setPage] = useQueryState("page", pageParam);
  return <Pager page={page} pageSize={pageSize} total={total} onChange={(next) => void setPage(next)} />;
}
