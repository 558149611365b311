import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import type { Caller } from "../identity/caller";
import { makersOf } from "../identity/key-makers";

export const principalRule = "an agent can't raise or resume its sponsor, or whoever made its key.";

/** Those who may be acting through an agent: its sponsor, and whoever has seen the key in use. */
export async function principalsOf(rows: ScopedTransaction, { member, key }: Caller): Promise<string[]> {
  if (member.kind !== "agent") return [];
  const { sponsorId } = await rows.member.findUniqueOrThrow({ where: { id: member.id } });
  const makers = key ? await makersOf(rows, key.id) : [];
  return [...new Set([sponsorId ?? member.id, ...makers])].filter((id) => id !== member.id);
}
