import { accessSync, constants, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { messageOf, systemCodeOf } from "@/server/platform/errors";
import { Failure } from "../failure";

// One file for each gateway, replaced whole. So commands that run at once need no lock, and lose no sign-in.

export interface SignIn {
  url: string;
  key: string;
  /** Whether `login` had the key made. One that it was given may be in use elsewhere. */
  isOwnKey: boolean;
  signedInAt: string;
}

export function configFolder(): string {
  const { TOOLGATE_CONFIG_DIR, XDG_CONFIG_HOME, APPDATA } = process.env;
  return TOOLGATE_CONFIG_DIR || join(XDG_CONFIG_HOME || APPDATA || join(homedir(), ".config"), "toolgate");
}

const signInFolder = () => join(configFolder(), "sign-ins");
export const signInFile = (url: string) => join(signInFolder(), `${encodeURIComponent(url)}.json`);

function readSignInFile(file: string): SignIn | undefined {
  let text: string;
  try {
    text = readFileSync(file, "utf8");
  } catch (error) {
    if (systemCodeOf(error) === "ENOENT") return undefined;
    throw new Failure("FAILED", `The saved sign-in can't be read: ${messageOf(error)}`);
  }
  try {
    const signIn = JSON.parse(text) as SignIn;
    return signInFile(signIn.url) === file && typeof signIn.key === "string" ? signIn : undefined;
  } catch {
    // A damaged file counts as none, and the next login replaces it.
    return undefined;
  }
}

export const findSignIn = (url: string) => readSignInFile(signInFile(url));

export function latestSignIn(): SignIn | undefined {
  let names: string[];
  try {
    names = readdirSync(signInFolder());
  } catch {
    return undefined;
  }
  const signIns = names.flatMap((name) => readSignInFile(join(signInFolder(), name)) ?? []);
  return signIns.sort((a, b) => (a.signedInAt < b.signedInAt ? 1 : -1))[0];
}

/** Before a key is made, which would be lost if it could not be saved. */
export function prepareSignInFolder(): void {
  try {
    mkdirSync(signInFolder(), { recursive: true, mode: 0o700 });
    accessSync(signInFolder(), constants.W_OK);
  } catch (error) {
    throw new Failure(
      "FAILED",
      `A sign-in can't be saved: ${messageOf(error)}. Set TOOLGATE_CONFIG_DIR to another folder.`,
    );
  }
}

export async function saveSignIn(signIn: Omit<SignIn, "signedInAt">): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  const text = JSON.stringify({ ...signIn, signedInAt: new Date().toISOString() }, null, 2);
  await writeFileAtomic(signInFile(signIn.url), `${text}\n`, { mode: 0o600 });
}

/** Keeps a newer sign-in that another command has saved meanwhile. */
export function forgetSignIn({ url, key }: SignIn): void {
  if (findSignIn(url)?.key === key) rmSync(signInFile(url), { force: true });
}
