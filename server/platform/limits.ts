export const megabyte = 1024 * 1024;
export const dayMs = 24 * 60 * 60 * 1000;

/** The stated limits. `docs/limits.md` lists them. */
export const limits = {
  requestBytes: 10 * megabyte,
  signedOutRequestBytes: megabyte,
  upstreamReplyBytes: 50 * megabyte,
  apiDescriptionBytes: 50 * megabyte,
  // Escaping in a JSON string can double a document.
  importRequestBytes: 110 * megabyte,
  arrivingUploadBytes: 400 * megabyte,
  outputSchemaCharacters: 16_000,
  documentOutputCharacters: 32_000_000,
  toolNameCharacters: 64,
  requestPathCharacters: 4096,
  pathPrefixes: 100,
  jsonDepth: 128,
  numberCharacters: 1000,
  exactNumbersInRequest: 250_000,
  schemaCheckMs: 250,
  searchQueryCharacters: 2000,
  storedPayloadCharacters: 64 * 1024,
  shownPayloadBytes: 16 * 1024,
  minResponseCharacters: 100,
  defaultResponseCharacters: 50_000,
  maxResponseCharacters: 500_000,
  // Room for all of the gateway's own words, whatever the cap.
  uncutErrorCharacters: 4000,
  attachedBase64Characters: 5_000_000,
  storedResultMs: dayMs,
  storedResultBytesPerMember: 256 * megabyte,
  storedResultBytesPerOrganization: 1024 * megabyte,
  callsInBatch: 10,
  exposedToolsInPage: 200,
  listedSchemaCharacters: 24_000,
  callsInFlightPerService: 512,
  defaultTimeoutSeconds: 60,
  maxTimeoutSeconds: 600,
  handshakeSeconds: 30,
  // A first `npx -y …` installs the server.
  processStartSeconds: 180,
  transactionSeconds: 60,
} as const;
