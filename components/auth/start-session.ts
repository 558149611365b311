import { signIn } from "next-auth/react";

interface Credentials {
  email: string;
  password: string;
}

/** Throws a sentence to show. */
export async function signInWithPassword(credentials: Credentials): Promise<void> {
  const outcome = await signIn("credentials", { ...credentials, redirect: false, callbackUrl: "/" }).catch(
    () => undefined,
  );
  if (!outcome) throw new Error("Toolgate didn't answer. Check that the server is running, then try again.");
  if (outcome.error) throw new Error(outcome.error);
}

/** Loads `path` afresh once signed in, so that nothing cached before survives. */
export async function startSession(credentials: Credentials, path: string): Promise<void> {
  await signInWithPassword(credentials);
  location.replace(path);
}
