export const meaningOperations = [] as const;
