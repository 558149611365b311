import { expect, test } from "vitest";
import { translatorFor } from "@/components/i18n/translators";
import { appScopes, describeScope } from "@/server/core/apps/app-scopes";
import type { Caller } from "@/server/core/identity/caller";
import { scopeWords } from "./scope-words";

test.each(appScopes)("whatever the server says of %s has a translation", async (scope) => {
  const t = await translatorFor("ja");
  for (const isDevice of [false, true])
    for (const isOperator of [false, true]) {
      const description = describeScope(scope, { member: { isOperator } } as Caller, isDevice);
      expect(scopeWords(t, description)).not.toBe(description);
    }
});
