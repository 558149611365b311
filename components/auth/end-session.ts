import { signOut } from "next-auth/react";
import { toastFailure } from "@/components/api/toast-failure";
import { whenSafeToLeave } from "@/components/editor/unsaved-work";

export function endSession(): void {
  whenSafeToLeave(() => {
    signOut({ redirect: false, callbackUrl: "/" }).then(() => location.assign("/sign-in"), toastFailure);
  });
}
