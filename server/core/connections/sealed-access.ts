import type { Keyring } from "@/server/platform/crypto/keyring";
import type { HeldCredential } from "@/server/providers/credential";
import type { ServiceSource } from "../catalog/service-source";

// How a service is reached: its source and its credentials, each sealed to its row.

export function sealSource(keyring: Keyring, serviceId: string, source: ServiceSource): string {
  return keyring.seal(JSON.stringify(source), `service ${serviceId}`);
}

export function openSource(keyring: Keyring, service: { id: string; sealedSource: string }): ServiceSource {
  return JSON.parse(keyring.open(service.sealedSource, `service ${service.id}`)) as ServiceSource;
}

// With the origin in the binding, a credential can't be opened for any other.
const bindingOf = (connectionId: string, origin: string) => `connection ${connectionId} ${origin}`;

export function sealCredential(keyring: Keyring, id: string, credential: HeldCredential, origin: string): string {
  return keyring.seal(JSON.stringify(credential), bindingOf(id, origin));
}

/** Answers nothing for one that can't be read: everything else must go on, and someone must be able to mend it. */
export function openCredential(
  keyring: Keyring,
  connection: { id: string; sealedCredential: string },
  origin: string,
): HeldCredential | undefined {
  const text = unseal(keyring, connection.sealedCredential, bindingOf(connection.id, origin));
  return text === undefined ? undefined : (JSON.parse(text) as HeldCredential);
}

/** For a value that may be anything, such as one from a browser. */
export function unseal(keyring: Keyring, sealed: string | null | undefined, binding: string): string | undefined {
  try {
    return keyring.open(sealed ?? "", binding);
  } catch {
    return undefined;
  }
}
