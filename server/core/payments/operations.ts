import { paidServiceOperations } from "./service-operations";
import { paymentWalletOperations } from "./wallet-operations";

export const paymentOperations = [...paymentWalletOperations, ...paidServiceOperations] as const;
