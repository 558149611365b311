import { parseAsStringLiteral } from "nuqs/server";
import { pageParam } from "@/components/api/paging";

export const alertParams = {
  tab: parseAsStringLiteral(["alerts", "settings", "webhooks"]).withDefault("alerts").withOptions({ history: "push" }),
  state: parseAsStringLiteral(["open", "dismissed", "resolved"]).withDefault("open"),
  page: pageParam,
};
