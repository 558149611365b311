import { unescape } from "node:querystring";
import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import type { Json, JsonObject } from "@/server/platform/json";
import { version } from "@/server/platform/version";
import type { Diagnosis } from "../../http-failure";
import type { Api, Reply, RequestParts } from "../api";
import { defineProvider, tool } from "../define-provider";
import { at, keep, listAt, pick, textAt } from "../shape";
import { fanOut } from "../support/fan-out";
import { htmlToText } from "../support/html-text";
import { text, webAddress } from "../support/inputs";
import { cursorAfter, offsetOf, pageFields } from "../support/pages";
import { compact, pickWith, showFile } from "../support/results";

/** A page's title with or without its prefix, or its link. */
const titleIn = (namespace: "File" | "Category") =>
  z
    .string()
    .trim()
    .max(1000)
    .transform((given) => {
      const linked = /^https?:\/\/[^/]+\/wiki\/([^?#]+)/.exec(given)?.[1];
      return (linked ? unescape(linked) : given).replace(new RegExp(`^${namespace}:`, "i"), "");
    })
    // A bar would ask for several pages.
    .refine((name) => /^[^|\p{Cc}]+$/u.test(name), `must be one title, such as ${namespace}:Example`)
    .transform((name) => `${namespace}:${name}`);

const title = titleIn("File").describe("Such as File:Example.jpg, from a search or a category.");

const query = (api: Api, parameters: RequestParts["query"]) =>
  api.json("GET /api.php", { query: { action: "query", format: "json", formatversion: 2, ...parameters } });

/** What a file's page says of it, by the name that the caller sees. The values are HTML. */
const credits = {
  author: "Artist",
  license: "LicenseShortName",
  license_url: "LicenseUrl",
  credit_line: "Attribution",
};
const inBrief = { description: "ImageDescription", ...credits };
const inFull = {
  ...inBrief,
  source: "Credit",
  date: "DateTimeOriginal",
  restrictions: "Restrictions",
  categories: "Categories",
};

const withInfo = (metadata: Record<string, string>, width?: number) => ({
  prop: "imageinfo",
  iiprop: "url|size|mime|mediatype|extmetadata",
  iiextmetadatafilter: Object.values(metadata).join("|"),
  iiextmetadatalanguage: "en",
  iiurlwidth: width,
});

async function describeFile(api: Api, page: Json, metadata: Record<string, string>): Promise<JsonObject> {
  const info = at(page, "imageinfo[0]") ?? null;
  const said: Partial<Record<string, string>> = {};
  for (const [name, key] of Object.entries(metadata)) {
    const html = textAt(info, `extmetadata.${key}.value`);
    if (html) said[name] = (await htmlToText(html, "words", api.deadline)) ?? html;
  }
  const { credit_line, categories, ...rest } = said;
  const [title, page_url] = [textAt(page, "title"), textAt(info, "descriptionurl")];
  const parts = [title?.replace(/^File:/, ""), credit_line ?? said.author, said.license, page_url];
  const file = { media_type: "mime", size_bytes: "size", ...keep("width", "height", "duration", "url") };
  return compact({
    title,
    ...pickWith(info, file, { page_url, ...rest, categories: categories?.split("|") }),
    attribution: parts.filter(Boolean).join(", "),
  });
}

async function readFilePage(api: Api, titles: string, metadata: Record<string, string>, width?: number) {
  return at(await query(api, { titles, redirects: 1, ...withInfo(metadata, width) }), "query.pages[0]") ?? null;
}

const addressesIn = (list = ""): string[] => list.match(/[^\s,]+/g) ?? [];

function download(api: Api, address: string | undefined): Promise<Reply> {
  const origins = addressesIn(api.settings.file_origins).map((origin) => URL.parse(origin)?.origin);
  const url = URL.parse(address ?? "");
  if (!url) throw new ToolgateError("UPSTREAM_ERROR", "Commons gave no address for this file.");
  return api.download(url, ({ origin }) => {
    if (origins.includes(origin)) return;
    const message = `Commons keeps this file at ${origin}. An admin can add that to the service's setting file_origins.`;
    throw new ToolgateError("UPSTREAM_ERROR", message);
  });
}

/** MediaWiki answers 200 for its errors, and for a page that does not exist. */
function diagnose({ body }: Reply): Diagnosis | undefined {
  const code = textAt(body, "error.code");
  if (code) {
    const says = `${code}: ${textAt(body, "error.info") ?? ""}`;
    if (/^(ratelimited|maxlag)$/.test(code)) return { kind: "rate_limit", says };
    const isItsOwn = /^(internal_api_error|readonly|cirrussearch-(backend|too-busy))/.test(code);
    return isItsOwn ? { kind: "upstream", says, retryable: true } : { kind: "caller", says };
  }
  const page = at(body, "query.pages[0]");
  if (at(page, "invalid")) return { kind: "caller", says: textAt(page, "invalidreason") };
  // A category can have members, and a file its bytes, with no page of its own.
  const isMissing = at(page, "missing") && !at(page, "categoryinfo") && !at(page, "imageinfo");
  return isMissing ? { kind: "caller", says: `there is no ${textAt(page, "title") ?? "such page"}` } : undefined;
}

export default defineProvider({
  name: "wikimedia_commons",
  displayName: "Wikimedia Commons",
  summary: "Freely licensed images, sound and video, with their attribution.",
  logo: "simple-icons:wikimediacommons",
  baseUrl: "https://commons.wikimedia.org/w",
  headers: ({ contact = "" }) => ({ "user-agent": `Toolgate/${version} (${contact.replace(/[^ -~]/g, "?")})` }),
  settings: {
    contact: {
      default: "self-hosted",
      description: "Your email address or site, sent with each request. Wikimedia allows far fewer calls without one.",
    },
    file_origins: {
      default: "https://upload.wikimedia.org https://thumb.wikimedia.org",
      description: "Where files may be downloaded from, with spaces between.",
      check: z
        .string()
        .refine(
          (list) => addressesIn(list).every((one) => webAddress.safeParse(one).success),
          "must be http or https addresses, with spaces between",
        ),
    },
  },
  probe: { action: "search_files", arguments: { query: "example", limit: 1 } },
  diagnose,
  tools: [
    tool({
      action: "search_files",
      description:
        "Find freely licensed photos, pictures, images, sound and video. Gives each file's address, author and license.",
      effect: "read",
      input: z.strictObject({
        query: text.max(280),
        type: z
          .enum(["bitmap", "drawing", "audio", "video", "office"])
          .optional()
          .describe("A photo is a bitmap, and a PDF is office."),
        ...pageFields(10, 50),
      }),
      async run(api, args) {
        const gsrsearch = args.type ? `filetype:${args.type} ${args.query}` : args.query;
        const search = {
          generator: "search",
          gsrsearch,
          gsrnamespace: 6,
          gsrlimit: args.limit,
          gsroffset: offsetOf(args),
        };
        const reply = await query(api, { ...search, ...withInfo(inBrief) });
        // Pages come in the order of their ids.
        const ranked = listAt(reply, "query.pages").toSorted((a, b) => Number(at(a, "index")) - Number(at(b, "index")));
        const files = await fanOut(ranked, (page) => describeFile(api, page, inBrief));
        // For a lone file with older versions, `continue` leads through those and not to the next hits.
        const hasMore = at(reply, "continue.iistart") ? args.limit === 1 : Boolean(at(reply, "continue.gsroffset"));
        return { result: { files, next_cursor: cursorAfter(args, hasMore) } };
      },
    }),
    tool({
      action: "get_file_info",
      description: "Show one file's description, size, categories, license and the attribution to give when using it.",
      effect: "read",
      input: z.strictObject({ title }),
      run: async (api, args) => ({
        result: await describeFile(api, await readFilePage(api, args.title, inFull), inFull),
      }),
    }),
    tool({
      action: "list_category",
      description: "List the files and subcategories of a category.",
      effect: "read",
      input: z.strictObject({
        category: titleIn("Category").describe("Such as Category:Lighthouses."),
        type: z.enum(["file", "subcat"]).optional().describe("Only these."),
        ...pageFields(50, 500),
      }),
      async run(api, { category, type = "file|subcat", limit, cursor }) {
        const members = { list: "categorymembers", cmtitle: category, cmtype: type, cmprop: "title|type" };
        const reply = await query(api, {
          ...members,
          cmlimit: limit,
          cmcontinue: cursor,
          titles: category,
          prop: "categoryinfo",
        });
        const result = pick(reply, {
          members: ["query.categorymembers", keep("title", "type")],
          file_count: "query.pages[0].categoryinfo.files",
          subcategory_count: "query.pages[0].categoryinfo.subcats",
          next_cursor: (page) => textAt(page, "continue.cmcontinue") ?? null,
        });
        return { result };
      },
    }),
    tool({
      action: "get_file_bytes",
      description:
        "Download a file to look at or use, with its attribution. It comes as an attached image, scaled down by default.",
      effect: "read",
      input: z.strictObject({
        title,
        width: z
          .int()
          .min(20)
          .max(3840)
          .default(960)
          .describe("In pixels. Commons rounds it up to a size that it keeps."),
        original: z.boolean().default(false).describe("The file as uploaded, not a picture of it. Sound always is."),
      }),
      async run(api, { original, ...args }) {
        const page = await readFilePage(api, args.title, credits, original ? undefined : args.width);
        const info = at(page, "imageinfo[0]");
        // The picture of a sound is only an icon.
        const scaled = at(info, "mediatype") === "AUDIO" ? undefined : textAt(info, "thumburl");
        const url = scaled ?? textAt(info, "url");
        const { bytes, headers } = await download(api, url);
        const about = pickWith(
          await describeFile(api, page, credits),
          keep("title", "author", "license", "license_url", "page_url", "attribution"),
          { url, is_original: url === at(info, "url") },
        );
        return showFile(about, bytes, headers["content-type"] ?? "application/octet-stream");
      },
    }),
  ],
});
