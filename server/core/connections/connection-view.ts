import type { Connection } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import type { Core } from "../core";
import type { Caller } from "../identity/caller";
import type { Topic } from "../tenancy/tenants";
import { openApp, type OauthApp } from "./oauth-app";

/** Its tokens and last check may be older than the database's. */
export type SavedConnection = Connection & { grantedIds: ReadonlySet<string> };

/** What decides one member's choice of a connection, by the id of a service. Oldest first. */
export interface ConnectionView {
  shared: ReadonlyMap<string, readonly SavedConnection[]>;
  own: ReadonlyMap<string, readonly SavedConnection[]>;
  apps: ReadonlyMap<string, OauthApp>;
  /** The AI tools have the organization's model in place of a connection. */
  hasModel: boolean;
}

export const withGrants = { grants: { select: { subjectId: true } } } as const;

export function toSaved({ grants, ...row }: Connection & { grants: { subjectId: string }[] }): SavedConnection {
  return { ...row, grantedIds: new Set(grants.map(({ subjectId }) => subjectId)) };
}

async function loadByService(rows: ScopedClient, memberId: string | null) {
  const byService = new Map<string, SavedConnection[]>();
  for (const row of await rows.connection.findMany({
    where: { memberId },
    include: withGrants,
    orderBy: { id: "asc" },
  }))
    byService.set(row.serviceId, [...(byService.get(row.serviceId) ?? []), toSaved(row)]);
  return byService;
}

function loadCommon({ tenants, keyring }: Core, organizationId: string) {
  return tenants.cached(organizationId, "connections", "common", async (rows) => {
    const apps = new Map<string, OauthApp>();
    for (const row of await rows.oauthApp.findMany()) {
      const app = openApp(keyring, row);
      if (app) apps.set(row.serviceId, app);
    }
    const hasModel = (await rows.modelEndpoint.count({ where: { purpose: "chat" } })) > 0;
    return { shared: await loadByService(rows, null), hasModel, apps };
  });
}

export function viewOf({ core, caller }: { core: Core; caller: Caller }): Promise<ConnectionView> {
  const { organization, member } = caller;
  return core.tenants.cached(organization.id, "connections", member.id, async (rows) => ({
    ...(await loadCommon(core, organization.id)),
    own: await loadByService(rows, member.id),
  }));
}

/** The views that hold a connection. A personal one is in its member's alone, so thousands of others keep theirs. */
export function topicOf({ memberId }: Pick<Connection, "memberId">): Topic {
  return memberId === null ? "connections" : `connections/${memberId}`;
}
