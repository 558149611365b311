export const feedbackLimits = {
  /** Of a comment, a description or a note. */
  textCharacters: 4000,
  reportsPerMemberAndDay: 200,
  /** Of one member, or of the gateway, in one report. Older ones are only counted. */
  entriesKept: 10,
  callsInEntry: 5,
  /** From a closed report's closing or last filing, whichever is later. */
  closedReportDays: 90,
  /** The gateway's faults are stored this often, for this many reports. */
  faultSaveSeconds: 2,
  faultsWaiting: 50,
} as const;

export const coUseLimits = {
  /** Two calls are together if they are this close, in time and in one member's order of calls. */
  minutesApart: 10,
  callsApart: 5,
  /** The newest of the last 30 days. */
  callsRead: 1_000_000,
  companions: 1000,
  /** A reading of at least this many calls is kept for a while. A smaller one is cheap, and always fresh. */
  callsToKeep: 20_000,
  keptSeconds: 60,
} as const;
