export const aiOperations = [];
