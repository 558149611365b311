import { getAgentInfo, registerAgent } from "./agent-operations";
import { getWalletBalance, grantCredits, listWallets } from "./credit-operations";
import { fundAgentWallet } from "./funding-operation";
import {
  getDefaultSpendingLimits,
  getSpendingLimits,
  setDefaultSpendingLimits,
  updateSpendingLimits,
} from "./limit-operations";
import { listToolPrices, setToolPrice } from "./price-operations";
import { getSpending, listLedgerEntries } from "./report-operations";

export const walletOperations = [
  getWalletBalance,
  getSpendingLimits,
  updateSpendingLimits,
  fundAgentWallet,
  registerAgent,
  getAgentInfo,
  listWallets,
  grantCredits,
  getDefaultSpendingLimits,
  setDefaultSpendingLimits,
  listToolPrices,
  setToolPrice,
  listLedgerEntries,
  getSpending,
];
