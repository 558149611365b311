import type { Changing } from "../audit/change";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import type { ListQuery } from "./listing";
import type { PatchOperation } from "./patch";
import type { Attributes } from "./protocol";

/** One request of an organization's provider. */
export interface ScimContext {
  organizationId: string;
  baseUrl: string;
  rows: ScopedTransaction;
  change<T>(write: (changing: Changing) => Promise<T>): Promise<T>;
}

export interface ResourceType {
  /** `wants` tells whether the reply will hold an attribute, so that a costly one need not be loaded. */
  list(
    context: ScimContext,
    query: ListQuery,
    wants: (name: string) => boolean,
  ): Promise<{ total: number; page: Attributes[] }>;
  read(context: ScimContext, id: string, wants: (name: string) => boolean): Promise<Attributes>;
  /** Answers the new id. */
  create(context: ScimContext, body: Attributes): Promise<string>;
  replace(context: ScimContext, id: string, body: Attributes): Promise<void>;
  patch(context: ScimContext, id: string, operations: PatchOperation[]): Promise<void>;
  remove(context: ScimContext, id: string): Promise<void>;
}
