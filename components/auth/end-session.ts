import { signOut } from "next-auth/react";
import { toastFailure } from "@/components/api/toast-failure";

export function endSession(): void {
  signOut({ redirect: false, callbackUrl: "/" }).then(() => location.assign("/sign-in"), toastFailure);
}
