export const skillOperations = [];
