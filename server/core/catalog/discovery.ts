import { reads } from "../operations/operation";

/** What the tools for finding and reading tools have in common. */
export const discovery = { group: "core", scope: "integrations:read", action: null, annotations: reads } as const;
