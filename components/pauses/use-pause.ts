"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { pausesInput } from "./pause-params";

export type PauseTarget = Outputs["list_pauses"]["pauses"][number];

export const usePauses = () => useQuery(useTRPC().list_pauses.queryOptions(pausesInput));

/** The key, agent, connection or organization with this id, if it is paused. */
export function usePause(id: string): PauseTarget | undefined {
  const { data } = usePauses();
  const listed = data?.pauses.find(({ target_id }) => target_id === id);
  const enabled = !listed && data?.has_more === true;
  const alone = useQuery(useTRPC().list_pauses.queryOptions({ target: id }, { enabled }));
  return enabled ? alone.data?.pauses[0] : listed;
}
