import { knownTexts } from "@/components/i18n/known-texts";
import { msg } from "@/components/i18n/message";

/** The server's description of a scope. That of `admin` depends on who gives it, and to what. */
export const scopeWords = knownTexts([
  msg("Find tools, and see which accounts are connected"),
  msg("Run tools as you, and save your defaults and credentials"),
  msg("Read skills and context"),
  msg("Create, change and delete skills and context"),
  msg("Manage the organization as far as you may: services, people and permissions"),
  msg("Manage the organization as far as you may: services, people and permissions, and keys that outlast it"),
  msg(
    "Manage the organization as far as you may: services, people and permissions. Also act as the operator, who can run programs on this server",
  ),
  msg(
    "Manage the organization as far as you may: services, people and permissions, and keys that outlast it. Also act as the operator, who can run programs on this server",
  ),
]);
