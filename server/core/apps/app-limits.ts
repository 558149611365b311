export const appLimits = {
  accessTokenSeconds: 60 * 60,
  /** A grant that isn't refreshed for this long lapses. */
  idleDays: 90,
  /** How long a spent refresh token or code is taken for an honest race, and not for a theft. */
  graceSeconds: 30,
  refreshesInGrace: 100,
  /** From the client's request to the person's decision, which may include a sign-in. */
  consentMinutes: 60,
  codeSeconds: 5 * 60,
  deviceCodeSeconds: 10 * 60,
  pollSeconds: 5,
  /** Of all devices together. */
  pendingDevices: 10_000,
  /** By one person, in a quarter of an hour. */
  wrongUserCodes: 10,
  /** Registrations, device codes and documents to fetch, each, from one address. */
  startsPerMinute: 120,
  unusedClients: 10_000,
  unusedClientDays: 30,
  /** All of a client's redirect addresses together. */
  redirectCharacters: 4000,
  /** Any one parameter of a request. */
  parameterCharacters: 2000,
  /** A request to an OAuth endpoint, or a client's metadata document. */
  messageBytes: 64 * 1024,
  documentSeconds: 5,
  documentCacheMinutes: 10,
} as const;
