import { mayActOn } from "@/components/access/subject";
import type { KeyRow, Me } from "@/components/api/types";

type Held = Pick<KeyRow, "user_id" | "user_role">;

/** Nobody can create a key for another person. */
export function mayCreateKeyFor(me: Me, holder: { user_id: string; kind: string }): boolean {
  return holder.user_id === me.user_id || (holder.kind === "agent" && me.actions.includes("agents:Manage"));
}

export function mayRevokeKey(me: Me, key: Held): boolean {
  return (
    key.user_id === me.user_id || (me.actions.includes("keys:ManageOthers") && mayActOn(me, { role: key.user_role }))
  );
}

export function mayPauseKey(me: Me, key: Held): boolean {
  return key.user_id === me.user_id || (me.actions.includes("pauses:Manage") && mayActOn(me, { role: key.user_role }));
}
