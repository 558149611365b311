export const consentOperations = [] as const;
