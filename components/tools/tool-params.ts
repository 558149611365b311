import { parseAsStringLiteral } from "nuqs/server";
import type { ToolDetails } from "@/components/api/types";

export const toolParams = {
  tab: parseAsStringLiteral(["run", "schema", "usage", "feedback", "settings"]).withDefault("run"),
};

export const toolHref = (name: string) => `/tools/${encodeURIComponent(name)}`;

/** Whether anyone at all can call it. */
export const isCallable = ({ enabled, readiness }: ToolDetails) => enabled && readiness !== "unavailable";
