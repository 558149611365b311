export const skillTransferOperations = [];
