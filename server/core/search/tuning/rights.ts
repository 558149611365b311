export const readsSearch = { scope: "admin", action: "search:Read" } as const;
export const managesSearch = { scope: "admin", action: "search:Manage" } as const;
