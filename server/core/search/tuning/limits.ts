export const meaningLimits = {
  maxDimensions: 4096,
  /** About what a model with a window of 512 tokens takes. */
  toolTextCharacters: 1000,
  textsPerRequest: 32,
  requestSeconds: 60,
  /** For the test on saving. A local server may first have to load its model. */
  testSeconds: 30,
  /** How long a search waits for its query's vector. */
  queryWaitMs: 1500,
  cachedQueries: 1000,
  /** The most tools that meaning adds to one search. */
  hits: 20,
  /** Vectors of tools that are gone are kept up to this many, in case they come back. */
  spareVectors: 5000,
} as const;

export const learningLimits = {
  /** From a search to the call that it led to. */
  windowMinutes: 5,
  /** The most that all members together add to a tool's score. */
  maxNudge: 0.5,
  /** One member adds less than this part of it, and half of that with one call. */
  memberShare: 2 / 3,
  halfLifeDays: 30,
  searchesPerCaller: 4,
  toolsPerSearch: 3,
  termsPerSearch: 32,
} as const;

/** Of lessons, and of misses. */
export const keptRows = {
  days: 90,
  perOrganization: 5000,
  perMember: 1000,
  saveSeconds: 5,
  queryCharacters: 500,
} as const;
