import { knownTexts } from "@/components/i18n/known-texts";
import { msg } from "@/components/i18n/message";

/** The server's names for credentials and their parts. A header's name or a vendor's own term stays as it is. */
export const credentialWord = knownTexts([
  msg("API key"),
  msg("Access key ID"),
  msg("Bearer token"),
  msg("Client ID"),
  msg("Client credentials"),
  msg("Client secret"),
  msg("Headers"),
  msg("Password"),
  msg("Secret access key"),
  msg("Token"),
  msg("User name"),
  msg("User name and password"),
]);
