import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";

const cipher = "aes-256-gcm";
const [keyLength, authTagLength] = [32, 16];
export const nonceLength = 12;
const resealedMark = "resealed";

export function encrypt(key: Buffer, nonce: Buffer, plain: Buffer | string, binding: Buffer | string): Buffer {
  const encryption = createCipheriv(cipher, key, nonce).setAAD(Buffer.from(binding));
  return Buffer.concat([encryption.update(plain), encryption.final(), encryption.getAuthTag()]);
}

/** Throws unless the key, the binding and every byte are as they were. */
export function decrypt(key: Buffer, nonce: Buffer, sealed: Buffer, binding: Buffer | string): Buffer {
  const decryption = createDecipheriv(cipher, key, nonce, { authTagLength })
    .setAAD(Buffer.from(binding))
    .setAuthTag(sealed.subarray(-authTagLength));
  return Buffer.concat([decryption.update(sealed.subarray(0, -authTagLength)), decryption.final()]);
}

/** Each changes with the root secret. Nothing that is made with these is stored, so a rotation only ends it. */
type PassingPurpose =
  | "next-auth"
  | "setup link"
  | "configuration plan"
  | `${"access" | "refresh"} tokens`
  | `run token ${string}`
  | `backup ${string}`;

/** Digests that are made with these are stored, so each has a step in `rotate-secret.ts`. */
type StoredPurpose = "search terms" | `approval ${string}`;

/** Every key that comes from the root secret. A stored seal's column must be named `sealed…`, for rotation to find it. */
export class Keyring {
  /** Names the root secret without revealing it, so that sealed values say which one opens them. */
  readonly keyId: string;
  private readonly sealingKey: Buffer;
  private readonly resealingKey: Buffer;

  constructor(readonly rootSecret: string) {
    this.keyId = this.derive("key id").subarray(0, 6).toString("hex");
    this.sealingKey = this.derive("sealing");
    this.resealingKey = this.derive("resealing");
  }

  /** An independent secret for one purpose. */
  secretFor(purpose: PassingPurpose | StoredPurpose): string {
    return this.derive(`secret for ${purpose}`).toString("base64url");
  }

  /** `binding` names the value's place, such as its row. It opens nowhere else. */
  seal(text: string, binding: string): string {
    return this.sealWith(this.sealingKey, text, binding);
  }

  open(sealedText: string, binding: string): string {
    const [key, nonce, sealed] = this.firstSealOf(sealedText);
    return decrypt(key, nonce, sealed, binding).toString();
  }

  /**
   * Moves a value from the `earlier` secret to this one, after which only this one opens it. Its first seal and that
   * seal's key go inside a new one. So it stays bound to its place, which need not be known here, and grows only once.
   */
  reseal(sealedText: string, earlier: Keyring): string {
    return `${this.sealWith(this.resealingKey, Buffer.concat(earlier.firstSealOf(sealedText)), "")}.${resealedMark}`;
  }

  private sealWith(key: Buffer, plain: Buffer | string, binding: string): string {
    const nonce = randomBytes(nonceLength);
    const sealed = encrypt(key, nonce, plain, binding);
    return [this.keyId, nonce.toString("base64url"), sealed.toString("base64url")].join(".");
  }

  private firstSealOf(sealedText: string): [key: Buffer, nonce: Buffer, sealed: Buffer] {
    const [keyId, nonceText = "", body = "", mark] = sealedText.split(".");
    if (keyId !== this.keyId) throw new Error("The value was sealed under another root secret.");
    const [nonce, sealed] = [Buffer.from(nonceText, "base64url"), Buffer.from(body, "base64url")];
    if (mark !== resealedMark) return [this.sealingKey, nonce, sealed];
    const first = decrypt(this.resealingKey, nonce, sealed, "");
    const bodyAt = keyLength + nonceLength;
    return [first.subarray(0, keyLength), first.subarray(keyLength, bodyAt), first.subarray(bodyAt)];
  }

  private derive(purpose: string): Buffer {
    return Buffer.from(hkdfSync("sha256", this.rootSecret, "toolgate", purpose, keyLength));
  }
}
