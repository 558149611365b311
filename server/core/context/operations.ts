export const contextOperations = [];
