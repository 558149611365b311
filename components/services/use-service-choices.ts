import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import type { ServiceRow } from "@/components/api/types";
import { useViewer } from "@/components/shell/viewer";
import { serviceChoicesInput } from "./service-params";

export function useServiceChoices(): ServiceRow[] {
  const trpc = useTRPC();
  const { me } = useViewer();
  return useQuery(trpc.list_services.queryOptions(serviceChoicesInput(me))).data?.services ?? [];
}
