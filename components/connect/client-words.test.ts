import { expect, test } from "vitest";
import { translatorFor } from "@/components/i18n/translators";
import { clients, defaultServerName } from "@/server/core/clients/clients";
import { plainHttpWarning, whyUnreachable } from "@/server/core/clients/reach";
import { clientText, httpWarningOf, obstacleOf } from "./client-words";

test("every client's instructions are translated", async () => {
  const t = await translatorFor("ja");
  const texts = clients.flatMap(({ steps, note, signIn }) => [steps, note, signIn(defaultServerName)]);
  expect(texts.filter((text) => text !== undefined && clientText(t, text) === text)).toEqual([]);
});

test.each(["http://localhost:3000", "http://10.0.0.1", "http://example.com", "https://example.com"])(
  "the warnings about %s are those of the command",
  async (url) => {
    const t = await translatorFor("en");
    expect(httpWarningOf(t, url)).toBe(plainHttpWarning(url));
    for (const client of clients) expect(obstacleOf(t, client, url)).toBe(whyUnreachable(client, url));
  },
);
