export const connectionOperations = [] as const;
