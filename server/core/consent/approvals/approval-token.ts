import type { Keyring } from "@/server/platform/crypto/keyring";

/** Derived, so that each repeat of a call gets the same one. It names an approval, and grants nothing by itself. */
export const approvalTokenOf = (keyring: Keyring, id: string) => `tga_${keyring.secretFor(`approval ${id}`)}`;
