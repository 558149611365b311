import { decideAction } from "../access/actions";
import type { Caller } from "../identity/caller";
import type { Target } from "./targets";

/** From least to most. A pause is lifted by someone whose standing is at least that of whoever placed it. */
const standings = ["holder", "admin", "owner"] as const;
export type Standing = (typeof standings)[number];

export const isAtLeast = (standing: Standing, needed: string) =>
  standings.indexOf(standing) >= standings.indexOf(needed as Standing);

export const isHeldBy = ({ member }: Caller, { holder }: Target) =>
  holder !== null && (holder.id === member.id || holder.sponsorId === member.id);

/** Over what is their own, an admin is only its holder: nobody but an owner loosens their own limits. */
export function decideStanding(caller: Caller, target: Target): Standing | undefined {
  const isOwner = caller.member.role === "owner";
  if (target.holder?.role === "owner" && !isOwner) return undefined;
  if (isHeldBy(caller, target)) return isOwner ? "owner" : "holder";
  if (!decideAction(caller, "pauses:Manage").allowed) return undefined;
  return isOwner ? "owner" : "admin";
}
