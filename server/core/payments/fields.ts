import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { chains, networkId } from "@/server/providers/x402/chains";
import { loadSigner } from "./organization-wallet";

export const seesPayments = { scope: "admin", action: "spending:Read" } as const;
export const managesPayments = { scope: "admin", action: "spending:Manage" } as const;

const networkNames = Object.values(chains)
  .map(({ v1 }) => v1)
  .join(", ");

export const networkField = z
  .string()
  .trim()
  .toLowerCase()
  .overwrite(networkId)
  .refine(
    (id) => /^eip155:[1-9]\d{0,14}$/.test(id),
    `must be a CAIP-2 id such as eip155:8453, or one of ${networkNames}`,
  )
  .describe("Its CAIP-2 id, or a name such as base or base-sepolia.");

export const addressField = z
  .string()
  .trim()
  .regex(/^0x[\da-fA-F]{40}$/, "must be an address: 0x and 40 hexadecimal digits");

/** Money that goes to a mistyped address is gone. */
export async function requireChecksum(field: string, text: string): Promise<string> {
  const address = (await loadSigner()).checkedAddress(text);
  if (!address)
    throw invalidArgument(field, "has a mistyped character, as its upper and lower case show. Copy it again");
  if (/^0x0+$/.test(address)) throw invalidArgument(field, "is the zero address, which belongs to nobody");
  return address;
}
