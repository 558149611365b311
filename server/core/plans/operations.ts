export const planOperations = [];
