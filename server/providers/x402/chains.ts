// Pure, so that the dashboard can import it.

/** The networks that are known by name, by CAIP-2 id, each with its USDC contract. `v1` is version 1's name for it. */
export const chains = {
  "eip155:8453": { label: "Base", v1: "base", usdc: "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913" },
  "eip155:84532": {
    label: "Base Sepolia (test)",
    v1: "base-sepolia",
    usdc: "0x036CbD53842c5426634e7929541eC2318f3dCF7e",
  },
  "eip155:1": { label: "Ethereum", v1: "ethereum", usdc: "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48" },
  "eip155:137": { label: "Polygon", v1: "polygon", usdc: "0x3c499c542cEF5E3811e1192ce70d8cC03d5c3359" },
  "eip155:43114": { label: "Avalanche", v1: "avalanche", usdc: "0xB97EF9Ef8734C71904D8002F8b6Bc66Dd9c48a6E" },
} as const;

export const networks = Object.keys(chains) as (keyof typeof chains)[];

/** What a wallet pays in: a CAIP-2 id, and a contract on that network. */
export interface Token {
  network: string;
  asset: string;
}

/** By either version's name. */
const findNetwork = (name: string) => networks.find((id) => id === name || chains[id].v1 === name);

function findChain(name: string) {
  const network = findNetwork(name);
  return network && chains[network];
}

export const networkId = (name: string): string => findNetwork(name) ?? name;

export const networkLabel = (name: string): string => findChain(name)?.label ?? name;

export const usdcOn = (name: string): string | undefined => findChain(name)?.usdc;

export const isSameAddress = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();

export const isUsdc = ({ network, asset }: Token) => isSameAddress(asset, usdcOn(network) ?? "");

export const assetLabel = (token: Token) => (isUsdc(token) ? "USDC" : token.asset);
