export const directoryOperations = [] as const;
