import type { Config } from "./config";
import { messageOf } from "./errors";
import { logger } from "./logger";

export interface Mail {
  to: string;
  subject: string;
  /** Plain text only, so that a name in it stays text. */
  text: string;
}

const timeouts = { connectionTimeout: 10_000, greetingTimeout: 10_000, socketTimeout: 20_000 };

export async function mailTransport(address: string) {
  const url = URL.parse(address);
  // The library's own parser would quote the address, password and all, or take a part of it for the host.
  if (!url || (url.pathname + url.hash).includes("@"))
    throw new Error("TOOLGATE_SMTP_URL is no valid address. Percent-encode any / ? or # in its password");
  return (await import("nodemailer")).default.createTransport({ url: url.href, ...timeouts });
}

export class Mailer {
  readonly isConfigured: boolean;

  constructor(private readonly settings: Config["mail"]) {
    this.isConfigured = settings !== undefined;
  }

  /** Never rejects: whatever a mail announces has happened already. */
  async send({ to, ...content }: Mail): Promise<"sent" | "not_configured" | "failed"> {
    if (!this.settings) return "not_configured";
    try {
      const transport = await mailTransport(this.settings.smtpUrl);
      await transport.sendMail({ from: this.settings.from, to: { name: "", address: to }, ...content });
      return "sent";
    } catch (error) {
      logger.warn({ cause: messageOf(error) }, "A mail could not be sent");
      return "failed";
    }
  }
}
