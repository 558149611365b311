export const aiLimits = {
  freeCallsPerDay: 20,
  freeRuns: 5,
  testSeconds: 60,

  rounds: 15,
  roundSeconds: 180,
  callsPerRound: 20,
  /** Each call past `callsPerRound` is refused with a record of its own, so this many end the run. */
  askedCallsPerRound: 100,
  inputCharacters: 200_000,
  resultCharacters: 20_000,
  /** A round's results share this. */
  resultCharactersPerRound: 60_000,
  triesWhenThrottled: 3,
  /** For all of a run's waits. */
  throttledSeconds: 45,
} as const;
