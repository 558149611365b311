export const feedbackOperations = [];
