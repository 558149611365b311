import type { Command } from "commander";
import { Failure } from "../failure";
import { gatewayOf, keyFromEnvironment } from "../gateway/gateway";
import { findSignIn, forgetSignIn } from "../gateway/sign-ins";
import { note, print, printJson } from "../output/print";
import { wantsJson } from "../shared-options";
import { revokeKey } from "./device-flow";

export function defineLogout(command: Command): void {
  command.action(async () => {
    const gateway = gatewayOf(command);
    const { url } = gateway;
    const signIn = findSignIn(url);
    // First, so that no key stays on a shared machine because the gateway is down.
    if (signIn) forgetSignIn(signIn);
    if (signIn?.isOwnKey) {
      await revokeKey(gateway, signIn.key).catch((error: unknown) => {
        const advice = "The sign-in is forgotten here, but not revoked. Revoke it under Connected apps.";
        throw error instanceof Failure ? error.advise(advice) : error;
      });
    }
    if (wantsJson(command)) printJson({ url, forgotten: Boolean(signIn), revoked: Boolean(signIn?.isOwnKey) });
    else print(signIn ? `Signed out of ${url}.` : `You were not signed in to ${url}.`);
    if (signIn && !signIn.isOwnKey) note("The key that you gave to login still works elsewhere. Revoke it under Keys.");
    if (keyFromEnvironment()) note("TOOLGATE_API_KEY is set, and commands still use it.");
  });
}
