import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";

/** The name of a tool that was not found is whatever the caller sent, which may be anything. */
export const knownToolOf = ({ service, toolName }: CallRecord) => (service === null ? undefined : toolName);

export const outcomeOf = ({ status, refused }: CallRecord) => (refused ? "refused" : status);
