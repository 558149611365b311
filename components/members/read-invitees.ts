import emailAddresses from "email-addresses";

export interface Invitee {
  email: string;
  name?: string;
}

/** Reads a pasted column or a mail's recipients. A line that is in any doubt is handed back whole. */
export function readInvitees(lines: string[]): { invitees: Invitee[]; unreadable: string[] } {
  const invitees: Invitee[] = [];
  const unreadable: string[] = [];
  for (const line of lines) {
    const input = line.replaceAll(";", ",").replace(/,$/, "");
    const entries = emailAddresses.parseAddressList({ input, rfc6532: true }) ?? [];
    const mailboxes = entries.flatMap((entry) => (entry.type === "group" ? entry.addresses : [entry]));
    if (mailboxes.length === 0) unreadable.push(line);
    invitees.push(...mailboxes.map(({ address, name }) => ({ email: address, name: name ?? undefined })));
  }
  return { invitees, unreadable };
}
