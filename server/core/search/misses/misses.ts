import { digest } from "@/server/platform/crypto/tokens";
import type { SearchMiss } from "@/server/platform/database/generated/sqlite/client";
import { shorten } from "@/server/platform/text";
import type { Core } from "../../core";
import type { OperationContext } from "../../operations/operation";
import type { Hit } from "../ranking/ranking";
import { termsOf } from "../search-index";
import { KeptRows } from "../tuning/kept-rows";
import { keptRows } from "../tuning/limits";
import { maskedQuery } from "../tuning/masked-query";

const onConflict = `"query" = excluded."query", "keyId" = excluded."keyId", "lastAt" = excluded."lastAt",
  "searches" = "SearchMiss"."searches" + excluded."searches",
  "emptySearches" = "SearchMiss"."emptySearches" + excluded."emptySearches"`;

/** Searches that found nothing, or only weak matches. */
export class Misses {
  private unsaved!: KeptRows<Omit<SearchMiss, "dismissedAt">>;

  start(core: Core): void {
    this.unsaved = new KeptRows(core.database, "SearchMiss", onConflict);
  }

  stop(): Promise<void> {
    return this.save();
  }

  save(): Promise<void> {
    return this.unsaved.save();
  }

  /** A query is a payload, so an organization that stores none keeps no misses. */
  noteSearch({ caller }: OperationContext, text: string, service: string, hits: readonly Hit[]): void {
    const { organization, member, key } = caller;
    if (!organization.storesPayloads || hits.some(({ match }) => match === "strong")) return;
    const query = shorten(maskedQuery(text).replace(/\s+/g, " "), keptRows.queryCharacters);
    // Letter case, word order, endings and filler words make no other search.
    const subject = termsOf(query).toSorted().join(" ") || query.toLowerCase();
    const missId = Buffer.from(digest(`${organization.id} ${service} ${subject}`), "base64url").toString("hex", 0, 12);
    const id = `${missId} ${member.id}`;
    const { searches = 0, emptySearches = 0 } = this.unsaved.waiting(id) ?? {};
    this.unsaved.put({
      ...{ id, organizationId: organization.id, memberId: member.id, missId, query, service, keyId: key?.id ?? "" },
      searches: searches + 1,
      emptySearches: emptySearches + (hits.length === 0 ? 1 : 0),
      lastAt: new Date(),
    });
  }
}
