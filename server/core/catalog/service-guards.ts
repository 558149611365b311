import { serversOf } from "@/server/providers/connectors/address";
import { escalation, isBoundOn, type Guarded } from "../access/escalation-guard";
import { isSameServer } from "../access/same-server";
import { addressIn, isConnector } from "../connectors/connector-source";
import { isBoundAsWrite } from "../consent/rules/binding";
import type { Caller } from "../identity/caller";
import type { CatalogService, CatalogTool } from "./catalog";
import type { ServiceSource } from "./service-source";

// Whoever can say where a tool leads can rebuild one that they are denied.

/** `act` starts the refusal: "Deleting it". */
export function requireUnbound({ author }: Pick<Guarded, "author">, service: CatalogService, act: string): void {
  if (author.member.role !== "owner" && isBoundOn(author, service))
    throw escalation(`${act} could get around a rule that limits you on \`${service.name}\`.`);
}

export function requireMayDropConfirmation(caller: Caller, tool: CatalogTool): void {
  if (caller.member.role === "owner") return;
  if (isBoundAsWrite(caller, tool))
    throw escalation(`As a read, \`${tool.name}\` would escape a consent rule that binds you.`);
  if (caller.organization.forceConfirmation)
    throw escalation(
      `As a read, \`${tool.name}\` would need no confirmation, which the organization forces on writes.`,
    );
}

function serversAt(source: ServiceSource): URL[] {
  // Only the operator adds a program, and no rule limits what one can run.
  if (source.kind === "stdio") return [];
  if (!isConnector(source)) return [new URL(source.url)];
  const address = addressIn(source);
  return address ? serversOf(source.kind, address).map((server) => new URL(`http://${server}`)) : [];
}

function leadToOneServer(a: ServiceSource, b: ServiceSource): boolean {
  // A secret reference shows no server.
  if (isConnector(a) && isConnector(b) && a.url === b.url) return true;
  return serversAt(a).some((one) => serversAt(b).some((other) => isSameServer(one, other)));
}

/** Else a denial could be dodged by adding the same upstream under another name. */
export function requireNoWayAround({ author, catalog }: Guarded, source: ServiceSource): void {
  if (author.member.role === "owner") return;
  const twin = [...catalog.services.values()].find(
    (service) => leadToOneServer(service.link.source, source) && isBoundOn(author, service),
  );
  if (twin) throw escalation(`\`${twin.name}\` is on the same server, and a rule limits your use of it.`);
}
