import { megabyte } from "@/server/platform/limits";

export const runLimits = {
  defaultWaitSeconds: 20,
  maxWaitSeconds: 300,
  inputCharacters: 1_000_000,
  confirmationHours: 24,
  /** Of all its results, in the run's row. More go into pieces, which are kept for a day after its end. */
  inRowCharacters: 256 * 1024,
  resultBytes: 256 * megabyte,
  /** Of a step's arguments, and of the text beside its result. The log has more. */
  keptCharacters: 2000,
  /** What one replica drives at once. More wait their turn. */
  runsAtOnce: 256,
  runsAtOncePerOrganization: 64,
  /** After this long without a sign of life from its replica, another takes a run over. */
  leaseSeconds: 8,
  /** For a network agent, whose pauses between tries to reconnect grow to ten seconds. */
  agentWaitSeconds: 30,
} as const;
