export const workflowOperations = [];
