import { z } from "zod";
import { lowerAscii } from "@/server/platform/addresses";
import { toText } from "../../openapi/call/argument-text";
import { contentFields, mediaTypeField, readContent } from "./file-content";
import { oneLine } from "./one-line";
import { addressLine } from "./recipients";

// A longer body is sent as base64, since quoted-printable is slow enough to hold up other callers.
const readableCharacters = 20_000;

export const mailFields = {
  to: addressLine.describe("One address, or several with commas between them."),
  cc: addressLine.optional(),
  bcc: addressLine.optional(),
  subject: oneLine(900),
  body: z.string().max(1_000_000),
  body_format: z.enum(["text", "html"]).default("text"),
  attachments: z
    .array(z.strictObject({ filename: oneLine(255).min(1), ...contentFields, media_type: mediaTypeField }))
    .max(20)
    .optional(),
};

export type Mail = Partial<z.output<z.ZodObject<typeof mailFields>>>;

/** The headers of the message that a mail answers. */
export interface Answered {
  messageId?: string;
  references?: string;
}

/** The mail as RFC 5322 bytes, with its `Bcc` header. Its sender is left for the provider to fill in. */
export async function composeMail(mail: Mail, answered: Answered = {}): Promise<Buffer> {
  const [{ default: MailComposer }, { default: parseLoosely }] = await Promise.all([
    import("nodemailer/lib/mail-composer/index.js"),
    import("nodemailer/lib/addressparser/index.js"),
  ]);
  // The loose parser gives only the names.
  const named = ({ text, addresses }: Mail["to"] = { text: "", addresses: [] }) => {
    const entries = parseLoosely(text, { flatten: true });
    const names = new Map(entries.map(({ address, name }) => [lowerAscii(address), name]));
    return addresses.map((address) => ({ address, name: names.get(address) ?? "" }));
  };
  const inReplyTo = messageIdsIn(answered.messageId).slice(0, 1);
  // With no text at all, a lone attachment would become the body.
  const content = toText(mail.body || "\n", "body").replace(/\r\n?|\n/g, "\r\n");
  const message = new MailComposer({
    ...{ to: named(mail.to), cc: named(mail.cc), bcc: named(mail.bcc) },
    subject: toText(mail.subject ?? "", "subject"),
    [mail.body_format ?? "text"]: content,
    encoding: content.length > readableCharacters ? "base64" : undefined,
    inReplyTo: inReplyTo[0],
    references: [...messageIdsIn(answered.references), ...inReplyTo],
    attachments: mail.attachments?.map((file, index) => {
      const { bytes, mediaType } = readContent(file, `attachments.${index}.`);
      return {
        filename: file.filename,
        content: bytes,
        contentType: mediaType,
        contentTransferEncoding: "base64",
        contentDisposition: "attachment",
      };
    }),
    disableFileAccess: true,
    disableUrlAccess: true,
  }).compile();
  message.keepBcc = true;
  return message.build();
}

/** A stranger wrote these headers, so only what has the form of an id is copied. */
const messageIdsIn = (header = "") => [...(header.match(/<[!-;=?-~]{1,900}>/g) ?? [])];
