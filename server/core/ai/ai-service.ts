import type { Catalog, CatalogService } from "../catalog/catalog";

export const aiPageOf = ({ publicUrl }: { publicUrl: string }) => `${publicUrl}/ai`;

/** The built-in service whose tools run on the organization's model. */
export const isAiService = ({ name, kind }: Pick<CatalogService, "name" | "kind">) =>
  name === "ai" && kind === "builtin";

export function hasAiTool({ tools }: Catalog, toolNames: readonly string[]): boolean {
  return toolNames.some((name) => {
    const tool = tools.get(name);
    return tool !== undefined && isAiService(tool.service);
  });
}
