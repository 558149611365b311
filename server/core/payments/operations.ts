export const paymentOperations = [];
