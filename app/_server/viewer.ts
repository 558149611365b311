import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { cache } from "react";
import { failureOf } from "@/components/api/failure";
import type { Me } from "@/components/api/types";
import { signInPath } from "@/components/auth/sign-in-path";
import { load, trpc } from "./api";

/** Who is signed in. Anyone else is sent to sign in, and then back to the address that they asked for. */
export const requireMe = cache(async (): Promise<Me> => {
  try {
    return await load(trpc.get_me.queryOptions({}));
  } catch (error) {
    if (failureOf(error).code !== "UNAUTHENTICATED") throw error;
    const asked = new URL((await headers()).get("x-toolgate-request-url") ?? "/", "http://localhost");
    // Next.js adds this one to the requests of a client-side navigation.
    asked.searchParams.delete("_rsc");
    redirect(signInPath(asked.pathname + asked.search));
  }
});
