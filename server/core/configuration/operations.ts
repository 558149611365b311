export const configurationOperations = [] as const;
