export const networkOperations = [];
