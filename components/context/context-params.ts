import { parseAsInteger, parseAsString, parseAsStringLiteral } from "nuqs/server";
import type { Outputs } from "@/components/api/types";

export const layers = ["organization", "personal"] as const;
export type Layer = (typeof layers)[number];

export type MergedContext = Exclude<Outputs["get_context"], { markdown: string }>;
export type ContextDocument = MergedContext[Layer]["documents"][number] & { layer: Layer };

export const contextParams = {
  tab: parseAsStringLiteral(["documents", "merged"]).withDefault("documents").withOptions({ history: "push" }),
  layer: parseAsStringLiteral(layers),
  document: parseAsString,
  view: parseAsStringLiteral(["edit", "preview", "history"]).withDefault("edit"),
  version: parseAsInteger,
};
