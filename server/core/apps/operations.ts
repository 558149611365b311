export const appOperations = [] as const;
export const publicAppOperations = [] as const;
