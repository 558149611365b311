import { useRouter } from "next/navigation";
import type { Outputs } from "@/components/api/types";
import { connectionsHref } from "@/components/connections/connection-params";
import { serviceHref } from "@/components/services/service-params";

export type AddedService = Outputs["add_service"];

/** Goes on to a new service's next step: its tools, or connecting if it shows none before that. */
export function useOpenAdded(history: "push" | "replace" = "push") {
  const router = useRouter();
  return ({ name, awaiting_authorization }: AddedService) =>
    router[history](awaiting_authorization ? connectionsHref(name) : serviceHref(name));
}
