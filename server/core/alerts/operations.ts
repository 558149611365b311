export const alertOperations = [];
