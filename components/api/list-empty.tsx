import type { ReactNode } from "react";
import { PastLastPage } from "./past-last-page";

/** For a page with no rows. `children` are shown if the whole list has none. */
export function EmptyList({ total, children }: { total: number; children: ReactNode }) {
  return total > 0 ? <PastLastPage /> : children;
}
