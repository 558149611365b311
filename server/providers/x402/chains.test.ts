import { getDefaultAsset } from "@x402/evm";
import { getEvmChainIdV1 } from "@x402/evm/v1";
import { expect, test } from "vitest";
import { chains, networks } from "./chains";

test.each(networks)("%s has the USDC and the name that the official package knows", (network) => {
  expect(getDefaultAsset(network)).toMatchObject({ symbol: "USDC", decimals: 6, asset: chains[network].usdc });
  expect(`eip155:${getEvmChainIdV1(chains[network].v1)}`).toBe(network);
});
