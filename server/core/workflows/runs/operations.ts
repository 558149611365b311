export const runOperations = [];
