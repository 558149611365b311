import { randomBytes } from "node:crypto";
import { x402Facilitator } from "@x402/core/facilitator";
import type { FacilitatorClient } from "@x402/core/server";
import type { FacilitatorEvmSigner } from "@x402/evm";
import { registerExactEvmScheme } from "@x402/evm/exact/facilitator";
import { chains, networks } from "../../server/providers/x402/chains";

const contracts = Object.values(chains).map(({ usdc }) => usdc.toLowerCase());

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
    if (transfers.some((earlier) => earlier.nonce === nonce)) throw new Error("FiatTokenV2: authorization is used");
    if (balanceOf(from) < value) throw new Error("ERC20: transfer amount exceeds balance");
    return { from, to, value, nonce };
  }

  const node = {
    getAddresses: () => ["0x00000000000000000000000000000000000000fa"],
    getCode: async ({ address }: { address: string }) => (contracts.includes(address.toLowerCase()) ? "0x60" : "0x"),
    readContract: async ({ args }: { args?: readonly unknown[] }) => checkTransfer(args),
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
    networks,
  });
  const facilitator: FacilitatorClient = {
    verify: (payload, requirements) => official.verify(payload, requirements),
    settle: (payload, requirements) => official.settle(payload, requirements),
    getSupported: async () => official.getSupported() as Awaited<ReturnType<FacilitatorClient["getSupported"]>>,
  };
  return { facilitator, transfers, balances };
}
