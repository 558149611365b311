import { z } from "zod";
import type { Catalog } from "../../catalog/catalog";
import { addressKey, brandingOf } from "../../directory/branding";
import { vendors } from "../../directory/vendors";
import { termsOf } from "../search-index";

export const suggestion = z.object({
  action: z
    .enum(["connect", "add"])
    .describe("connect: a service that lists no tools until then. add: see list_directory."),
  name: z.string(),
  display_name: z.string(),
});
type Suggestion = z.output<typeof suggestion>;

const maxSuggestions = 3;
/** Nearly any service does these, so they point to none. */
const commonWords = "mcp com find search read ask create write send export organize set up rest account current public";
/** One shared word is enough, if no more vendors than this have it. */
const rareVendors = 4;

/** Answers a function that says what might answer a query. It asks nothing outside the instance. */
export function suggester(catalog: Catalog): (query: string) => Suggestion[] {
  const common = new Set(termsOf(commonWords));
  const tellingTermsOf = (text: string) => termsOf(text).filter((term) => !common.has(term));
  const services = [...catalog.services.values()];
  const addresses = new Set(services.map(({ link: { source } }) => source.kind === "mcp" && addressKey(source.url)));
  const candidates = [
    ...services
      .filter(({ awaitsAuthorization, enabled }) => awaitsAuthorization && enabled)
      .map((service) => ({ action: "connect" as const, ...service, summary: brandingOf(service).summary ?? "" })),
    ...vendors.filter(({ url }) => !addresses.has(addressKey(url))).map((one) => ({ action: "add" as const, ...one })),
  ].map(({ action, name, displayName, summary }) => ({
    suggestion: { action, name, display_name: displayName },
    named: tellingTermsOf(displayName.toLowerCase()),
    about: tellingTermsOf(summary),
  }));

  return (query) => {
    const terms = new Set(tellingTermsOf(`${query} ${query.toLowerCase()}`));
    const weightOf = (term: string) =>
      terms.has(term) ? 1 / candidates.filter(({ about }) => about.includes(term)).length : 0;
    const scored = candidates.map(({ suggestion, named, about }) => {
      const isNamed = named.length > 0 && named.every((term) => terms.has(term));
      return { suggestion, score: about.reduce((sum, term) => sum + weightOf(term), isNamed ? 2 : 0) };
    });
    const least = Math.max(1 / rareVendors, ...scored.map(({ score }) => score / 2));
    return scored
      .filter(({ score }) => score >= least)
      .sort((a, b) => b.score - a.score)
      .slice(0, maxSuggestions)
      .map(({ suggestion }) => suggestion);
  };
}
