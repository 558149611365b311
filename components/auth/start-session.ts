import { signIn } from "next-auth/react";

/** Loads `path` afresh once signed in, so that nothing cached before survives. Throws a sentence to show. */
export async function startSession(credentials: { email: string; password: string }, path: string): Promise<void> {
  const outcome = await signIn("credentials", { ...credentials, redirect: false, callbackUrl: "/" }).catch(
    () => undefined,
  );
  if (!outcome) throw new Error("Toolgate didn't answer. Check that the server is running, then try again.");
  if (outcome.error) throw new Error(outcome.error);
  location.replace(path);
}
