export const pauseOperations = [] as const;
