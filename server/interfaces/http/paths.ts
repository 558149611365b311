import { scimPrefix } from "@/server/core/scim/protocol";

export const restPrefix = "/api/v1";

export const isRestPath = (path: string) => path === restPrefix || path.startsWith(`${restPrefix}/`);
export const isScimPath = (path: string) => path === scimPrefix || path.startsWith(`${scimPrefix}/`);
