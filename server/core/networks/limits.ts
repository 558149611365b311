import { megabyte } from "@/server/platform/limits";

export const networkLimits = {
  agentsPerOrganization: 50,
  /** On one replica. */
  copiesPerAgent: 50,
  heartbeatMs: 5000,
  /** A link, or another replica, that is silent for this many heartbeats is taken for dead. */
  missedHeartbeats: 3,
  longestReconnectMs: 3000,
  /** After a replica starts, a call waits this long for an agent that has yet to find it again. */
  startGraceMs: 6000,
  /** An upstream's largest reply can more than double as JSON. */
  messageBytes: 128 * megabyte,
  /** Of the unfinished messages from one organization's agents, and of what one link has yet to take. */
  backlogBytes: 512 * megabyte,
  /** Progress and changes of tool lists, from one link to other replicas. Each costs the database a statement. */
  noticesPerHeartbeat: 500,
  importSeconds: 600,
  linksPerCopy: 1000,
  idleLinkMs: 60 * 60_000,
} as const;
