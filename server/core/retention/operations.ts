export const retentionOperations = [];
