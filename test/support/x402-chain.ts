import { randomBytes } from "node:crypto";
import { x402Facilitator } from "@x402/core/facilitator";
import type { FacilitatorClient } from "@x402/core/server";
import { eip3009ABI, type FacilitatorEvmSigner } from "@x402/evm";
import { registerExactEvmScheme } from "@x402/evm/exact/facilitator";
import { decodeFunctionData, toHex, type Hex } from "viem";
import { chains, networks } from "../../server/providers/x402/chains";

/** A development chain, and the first contract that is deployed there. */
export const localToken = { network: "eip155:31337", asset: "0x5FbDB2315678afecb367f032d93F642f64180aa3" } as const;

const contracts = [localToken.asset, ...Object.values(chains).map(({ usdc }) => usdc)].map((one) => one.toLowerCase());
const answer = (value: bigint) => ({ success: true, returnData: toHex(value, { size: 32 }) });

/**
 * The official facilitator, which recovers each signature's signer itself, over a token ledger in memory in place of
 * a network. Every account starts with `startingBalance`.
 */
export function startChain(startingBalance = 100_000_000n) {
  const transfers: { from: string; to: string; value: bigint; nonce: string; transaction: string }[] = [];
  const balances = new Map<string, bigint>();
  const balanceOf = (address: string) => balances.get(address) ?? startingBalance;

  function checkTransfer(args: readonly unknown[] = []) {
    const [from, to, value, , , nonce] = args as [string, string, bigint, bigint, bigint, string];
    if (transfers.some((earlier) => earlier.nonce === nonce))
      throw new Error("execution reverted: FiatTokenV2: authorization is used");
    if (balanceOf(from) < value) throw new Error("execution reverted: ERC20: transfer amount exceeds balance");
    return { from, to, value, nonce };
  }

  /** The facilitator asks these to learn why a transfer would fail. */
  function answerQuestion({ callData }: { callData: Hex }) {
    const asked = decodeFunctionData({ abi: eip3009ABI, data: callData });
    if (asked.functionName === "balanceOf") return answer(balanceOf(asked.args[0]));
    if (asked.functionName !== "authorizationState") return { success: false };
    return answer(transfers.some(({ nonce }) => nonce === asked.args[1]) ? 1n : 0n);
  }

  const node = {
    getAddresses: () => ["0x00000000000000000000000000000000000000fa"],
    getCode: async ({ address }: { address: string }) => (contracts.includes(address.toLowerCase()) ? "0x60" : "0x"),
    readContract: async ({ functionName, args = [] }: { functionName: string; args?: readonly unknown[] }) =>
      functionName === "tryAggregate" ? (args[1] as { callData: Hex }[]).map(answerQuestion) : checkTransfer(args),
    async writeContract({ args }: { args: readonly unknown[] }) {
      const transfer = { ...checkTransfer(args), transaction: `0x${randomBytes(32).toString("hex")}` };
      balances.set(transfer.from, balanceOf(transfer.from) - transfer.value);
      transfers.push(transfer);
      return transfer.transaction;
    },
    waitForTransactionReceipt: async () => ({ status: "success" }),
  };
  const official = registerExactEvmScheme(new x402Facilitator(), {
    signer: node as unknown as FacilitatorEvmSigner,
    networks: [...networks, localToken.network],
  });
  const facilitator: FacilitatorClient = {
    verify: (payload, requirements) => official.verify(payload, requirements),
    settle: (payload, requirements) => official.settle(payload, requirements),
    getSupported: async () => official.getSupported() as Awaited<ReturnType<FacilitatorClient["getSupported"]>>,
  };
  return { facilitator, transfers, balances };
}
