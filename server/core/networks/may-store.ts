import { ToolgateError } from "@/server/platform/errors";
import { requireAction } from "../access/actions";
import type { Caller } from "../identity/caller";
import { holdsReference, type SecretParts } from "./resolver";

/** Whoever stores a reference can have its secret sent to a server of their choosing. No policy hands that on. */
export function requireMayStoreReferences(caller: Caller, parts: SecretParts): void {
  if (!holdsReference(parts)) return;
  if (caller.member.role === "member")
    throw new ToolgateError(
      "PERMISSION_DENIED",
      "Only an admin can store a secret reference. Give the value, or ask one.",
      {
        reason: "admin_only",
      },
    );
  requireAction(caller, "services:Manage");
}
