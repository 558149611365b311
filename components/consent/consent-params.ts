import { parseAsStringLiteral } from "nuqs/server";
import { pageParam } from "@/components/api/paging";

export const consentParams = {
  tab: parseAsStringLiteral(["rules", "webhooks"]).withDefault("rules").withOptions({ history: "push" }),
  page: pageParam,
};
