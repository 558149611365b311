import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";

const cipher = "aes-256-gcm";
const authTagLength = 16;

/** Every key that comes from the root secret. */
export class Keyring {
  /** Names the root secret without revealing it, so that sealed values say which one opens them. */
  readonly keyId: string;
  private readonly sealingKey: Buffer;

  constructor(readonly rootSecret: string) {
    this.keyId = this.derive("key id").subarray(0, 6).toString("hex");
    this.sealingKey = this.derive("sealing");
  }

  /** An independent secret for one purpose. */
  secretFor(purpose: string): string {
    return this.derive(`secret for ${purpose}`).toString("base64url");
  }

  /** `binding` names the value's place, such as its row. It opens nowhere else. */
  seal(text: string, binding: string): string {
    const nonce = randomBytes(12);
    const encryption = createCipheriv(cipher, this.sealingKey, nonce).setAAD(Buffer.from(binding));
    const sealed = Buffer.concat([encryption.update(text, "utf8"), encryption.final(), encryption.getAuthTag()]);
    return [this.keyId, nonce.toString("base64url"), sealed.toString("base64url")].join(".");
  }

  open(sealedText: string, binding: string): string {
    const [keyId, nonce = "", body = ""] = sealedText.split(".");
    if (keyId !== this.keyId) throw new Error("The value was sealed under another root secret.");
    const sealed = Buffer.from(body, "base64url");
    const decryption = createDecipheriv(cipher, this.sealingKey, Buffer.from(nonce, "base64url"), { authTagLength })
      .setAAD(Buffer.from(binding))
      .setAuthTag(sealed.subarray(-authTagLength));
    return Buffer.concat([decryption.update(sealed.subarray(0, -authTagLength)), decryption.final()]).toString();
  }

  private derive(purpose: string): Buffer {
    return Buffer.from(hkdfSync("sha256", this.rootSecret, "toolgate", purpose, 32));
  }
}
