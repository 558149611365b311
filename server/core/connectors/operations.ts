export const connectorOperations = [];
