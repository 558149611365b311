import { z } from "zod";
import { listedAddress, listedText } from "./listed-text";

export const listedApi = z.object({
  id: z.string().describe("The provider's domain, and after a colon its service."),
  title: z.string().optional(),
  description: z.string().optional(),
  version: z.string().optional(),
  updated_at: z.string().optional(),
  spec_url: z.string().describe("For add_service."),
});

export interface ApiList {
  apis: z.output<typeof listedApi>[];
  unusable: number;
}

export const maxListedApis = 10_000;

const entry = z.object({ preferred: z.string(), versions: z.record(z.string(), z.unknown()) });

// Descriptions are pages of Markdown or HTML.
const withoutMarkup = (text: unknown) =>
  typeof text === "string"
    ? text
        .slice(0, 2000)
        .replace(/<[^<>]*>/g, " ")
        .replace(/!?\[([^[\]]*)\]\([^()]*\)/g, "$1")
        .replace(/[#*`]+/g, "")
    : text;

const version = z.object({
  swaggerUrl: listedAddress,
  updated: z.iso.datetime().optional().catch(undefined),
  info: z.object({
    title: listedText(100),
    version: listedText(40),
    description: z.preprocess(withoutMarkup, listedText(200)).optional(),
  }),
});

/** The preferred version of each API in APIs.guru's `list.json`. */
export function readApiList(text: string): ApiList {
  const entries = Object.entries(z.record(z.string(), z.unknown()).parse(JSON.parse(text)));
  if (entries.length > maxListedApis) throw new RangeError(`it has more than ${maxListedApis} entries`);
  const apis = entries.flatMap(([key, listed]) => {
    const { data: api } = entry.safeParse(listed);
    const { data: preferred } = version.safeParse(api?.versions[api.preferred]);
    const id = listedText(200).parse(key);
    return preferred && id
      ? { id, ...preferred.info, updated_at: preferred.updated, spec_url: preferred.swaggerUrl }
      : [];
  });
  if (apis.length === 0 && entries.length > 0) throw new TypeError("none of its entries is an API");
  return { apis, unusable: entries.length - apis.length };
}
