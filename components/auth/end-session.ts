import { signOut } from "next-auth/react";
import { toastFailure } from "@/components/api/toast-failure";
import { whenSafeToLeave } from "@/components/editor/unsaved-work";
import { signInPath } from "./sign-in-path";

function signOutTo(returnTo: string): void {
  whenSafeToLeave(() => {
    signOut({ redirect: false, callbackUrl: "/" }).then(() => location.assign(signInPath(returnTo)), toastFailure);
  });
}

export const endSession = () => signOutTo("/");

/** Comes back to this page as someone else, who may not be in the organization that was picked. */
export function switchAccount(): void {
  const here = new URL(location.href);
  here.searchParams.delete("organization");
  signOutTo(here.pathname + here.search);
}
