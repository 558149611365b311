import type { Outputs } from "@/components/api/types";

export type App = Outputs["list_apps"]["apps"][number];

/** Logs and pauses know a grant as a key. Only those that still work are listed. */
export const asKey = (app: App) => ({ ...app, key_id: app.app_id, status: "active" as const });
