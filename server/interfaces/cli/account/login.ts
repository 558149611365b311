import { Option, type Command } from "commander";
import { messageOf } from "@/server/platform/errors";
import { isLoopbackHost } from "@/server/platform/loopback-host";
import { Failure } from "../failure";
import { findAddress, originOf } from "../gateway/address";
import { Gateway, keyFromEnvironment } from "../gateway/gateway";
import { findSignIn, prepareSignInFolder, saveSignIn } from "../gateway/sign-ins";
import { askSecret } from "../output/ask";
import { note, print, printJson } from "../output/print";
import { withProgress } from "../output/progress";
import { readText } from "../read-source";
import { givenAddress, wantsJson } from "../shared-options";
import { awaitApproval, requestCode, revokeKey } from "./device-flow";

const everydayScopes = ["integrations:read", "tasks:create", "skills:read", "skills:write"];

interface LoginOptions {
  admin?: true;
  scopes?: string;
  withKey?: true;
  browser: boolean;
}

export function defineLogin(command: Command): void {
  command
    .description("Sign in to a gateway, by approving a code in a browser on any machine.")
    .argument("[address]", "The gateway. Later commands go to the latest login")
    .option("--admin", "Also ask for the scope admin, which management commands need")
    .option("--scopes <list>", `Ask for these in place of ${everydayScopes.join(", ")}`)
    .addOption(new Option("--with-key", "Read an API key from stdin instead").conflicts(["admin", "scopes"]))
    .option("--no-browser", "Only print the link")
    .action(async (address: string | undefined, options: LoginOptions) => {
      const url = address === undefined ? findAddress(givenAddress(command)) : originOf(address, "The address");
      if (url.startsWith("http:") && !isLoopbackHost(new URL(url).hostname))
        note(`${url} is not https, so anyone on the way can read your key.`);
      prepareSignInFolder();
      const key = options.withKey ? await readKey() : await signInWithBrowser(new Gateway(url), options);
      const gateway = new Gateway(url, () => key);
      const me = await gateway.run("get_me", {});
      const replaced = findSignIn(url);
      await saveSignIn({ url, key, isOwnKey: !options.withKey });
      if (replaced?.isOwnKey && replaced.key !== key) {
        await revokeKey(gateway, replaced.key).catch((error: unknown) => {
          note(`The earlier sign-in was not ended: ${messageOf(error)} Revoke it under Connected apps.`);
        });
      }
      if (wantsJson(command)) printJson(me);
      else print(`Signed in to ${url} as ${me.name}, in ${me.organization.name}.`);
      if (options.admin && !me.key?.scopes.some((scope) => scope === "admin" || scope === "all"))
        note("The scope admin was not granted, so management commands will be refused.");
      if (keyFromEnvironment()) note("TOOLGATE_API_KEY is set, and is used in place of this sign-in.");
    });
}

async function readKey(): Promise<string> {
  const key = process.stdin.isTTY ? await askSecret("API key") : (await readText("-")).trim();
  if (!key) throw new Failure("INVALID_ARGUMENTS", "No key came on stdin. Try: toolgate login --with-key < key.txt");
  return key;
}

async function signInWithBrowser(gateway: Gateway, { admin, scopes, browser }: LoginOptions): Promise<string> {
  const wanted = scopes?.toLowerCase().match(/[^\s,]+/g) ?? everydayScopes;
  const code = await requestCode(gateway, admin ? [...wanted, "admin"] : wanted);
  const link = code.verification_uri_complete;
  note(`Open ${link}\nand check that it shows the code ${code.user_code}.`);
  if (admin) note("Tick admin there: it is never ticked for you.");
  if (browser && hasBrowser() && /^https?:\/\//.test(link)) {
    const { default: open } = await import("open");
    // The link is on the screen either way.
    await open(link).catch(() => undefined);
  }
  return withProgress("Waiting for your approval", () => awaitApproval(gateway, code));
}

function hasBrowser(): boolean {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME, SSH_CONNECTION } = process.env;
  const hasDesktop = ["darwin", "win32"].includes(process.platform) && !SSH_CONNECTION;
  return process.stderr.isTTY && (hasDesktop || [BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME].some(Boolean));
}
