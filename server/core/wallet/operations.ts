export const walletOperations = [];
