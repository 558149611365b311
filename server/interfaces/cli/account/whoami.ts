import type { Command } from "commander";
import { gatewayOf, keyFromEnvironment } from "../gateway/gateway";
import { signInFile } from "../gateway/sign-ins";
import { show } from "../output/show";

export function defineWhoami(command: Command): void {
  command.action(async () => {
    const gateway = gatewayOf(command);
    const me = await gateway.run("get_me", {});
    show(command, me, {
      gateway: gateway.url,
      name: me.name,
      email: me.email,
      user_id: me.user_id,
      organization: me.organization.name,
      role: me.role,
      scopes: me.key?.scopes,
      key_from: keyFromEnvironment() ? "TOOLGATE_API_KEY" : signInFile(gateway.url),
    });
  });
}
