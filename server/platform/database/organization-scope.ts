import type { Client } from "./database";

export type ScopedClient = ReturnType<typeof scopeToOrganization>;
export type ScopedTransaction = Parameters<Parameters<ScopedClient["$transaction"]>[0]>[0];

const instanceModels = new Set([
  "Instance",
  "Account",
  "Session",
  "SsoProvider",
  "Identity",
  "Organization",
  "Plan",
  "AppClient",
  "AppCode",
]);

interface QueryArguments {
  where?: { id?: { in?: unknown }; AND?: object; organizationId?: string };
  data?: object | object[];
  create?: object;
}

/** The one place where queries are confined to a tenant. A new model is confined unless it is listed above. */
export function scopeToOrganization(client: Client, organizationId: string) {
  const own = (row: object | undefined) => ({ ...row, organizationId });
  // The same test, worded so that SQLite looks the ids up and doesn't walk an index of all the organization's rows.
  const isOwn = { NOT: { organizationId: { not: organizationId } } };
  const ownAmong = (where: QueryArguments["where"]) =>
    where?.id?.in ? { ...where, organizationId: undefined, AND: [where.AND ?? [], isOwn].flat() } : own(where);
  return client.$extends({
    query: {
      $allModels: {
        $allOperations({ model, operation, args, query }) {
          if (instanceModels.has(model)) return query(args);
          const scoped: QueryArguments = { ...(args as QueryArguments) };
          if (operation.startsWith("create")) {
            scoped.data = Array.isArray(scoped.data) ? scoped.data.map(own) : own(scoped.data);
          } else {
            scoped.where = ownAmong(scoped.where);
          }
          if (operation === "upsert") scoped.create = own(scoped.create);
          return query(scoped);
        },
      },
    },
  });
}
