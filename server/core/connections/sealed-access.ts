import type { Keyring } from "@/server/platform/crypto/keyring";
import { newId } from "@/server/platform/ids";
import type { Credential } from "@/server/providers/credential";
import type { Guarded } from "../access/escalation-guard";
import type { ServiceSource } from "../catalog/service-source";

// How a service is reached: its source and its credential, both sealed to their rows.

export function sealSource(keyring: Keyring, serviceId: string, source: ServiceSource): string {
  return keyring.seal(JSON.stringify(source), `service ${serviceId}`);
}

export function openSource(keyring: Keyring, service: { id: string; sealedSource: string }): ServiceSource {
  return JSON.parse(keyring.open(service.sealedSource, `service ${service.id}`)) as ServiceSource;
}

// With the origin in the binding, a credential can't be opened for any other.
const bindingOf = (connectionId: string, origin: string) => `connection ${connectionId} ${origin}`;

/** With no credential, it removes the one that the service has. */
export async function replaceCredential(
  { rows, author }: Guarded,
  keyring: Keyring,
  { id: serviceId, connection }: { id: string; connection?: { id: string } },
  credential: Credential | undefined,
  origin: string,
): Promise<void> {
  await rows.connection.deleteMany({ where: { serviceId } });
  if (!credential) return;
  const id = connection?.id ?? newId();
  const sealedCredential = keyring.seal(JSON.stringify(credential), bindingOf(id, origin));
  await rows.connection.create({ data: { id, organizationId: author.organization.id, serviceId, sealedCredential } });
}

export function openCredential(
  keyring: Keyring,
  connection: { id: string; sealedCredential: string },
  origin: string,
): Credential {
  return JSON.parse(keyring.open(connection.sealedCredential, bindingOf(connection.id, origin))) as Credential;
}
