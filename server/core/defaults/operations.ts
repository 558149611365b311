export const defaultsOperations = [] as const;
