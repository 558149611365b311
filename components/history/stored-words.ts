import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { labelOf } from "@/components/logs/labels";

const words = {
  wrong_password: msg("wrong password|stored"),
  owner: msg("owner|stored"),
  admin: msg("admin|stored"),
  member: msg("member|stored"),
  approved: msg("approved|stored"),
  rejected: msg("rejected|stored"),
  voided: msg("voided|stored"),
  key: msg("key|stored"),
  agent: msg("agent|stored"),
  connection: msg("connection|stored"),
  private: msg("private|stored"),
  shared: msg("shared|stored"),
  internal: msg("internal|stored"),
  public: msg("public|stored"),
  open: msg("open|stored"),
  resolved: msg("resolved|stored"),
  dismissed: msg("dismissed|stored"),
  update_settings: msg("changed the settings|stored"),
  add_provider: msg("added a provider|stored"),
  update_provider: msg("changed a provider|stored"),
  remove_provider: msg("removed a provider|stored"),
  link_identity: msg("linked an identity|stored"),
  unlink_identity: msg("unlinked an identity|stored"),
  create_scim_token: msg("created a SCIM token|stored"),
  revoke_scim_token: msg("revoked the SCIM token|stored"),
};

/** A value that a change stored, such as a role, as it reads inside a sentence. */
export const wordFor = (t: Translate, value: string) => labelOf(t, words, value);
