import { z } from "zod";
import { listedAddress, listedText, maxAddressLength } from "./listed-text";

const blank = z.object({
  name: z.string(),
  description: z.string().optional(),
  is_required: z.boolean(),
  is_secret: z.boolean(),
  default: z.string().optional(),
  choices: z.array(z.string()).optional(),
});

export const registryServer = z.object({
  name: z.string().describe("In the registry, which checks that the publisher controls the part before the slash."),
  title: z.string().optional(),
  description: z.string().optional(),
  version: z.string().optional(),
  website_url: z.string().optional(),
  is_deprecated: z.boolean(),
  url: z.string().describe("`{name}` stands for one of `blanks`, here and in the values of `headers`."),
  headers: z.array(z.object({ name: z.string(), value: z.string() })),
  blanks: z.array(blank),
});
type RegistryServer = z.output<typeof registryServer>;

const shortText = z.string().max(maxAddressLength);

const input = z.object({
  description: listedText(300),
  isRequired: z.boolean().optional(),
  isSecret: z.boolean().optional(),
  value: shortText.optional(),
  default: shortText.optional(),
  choices: z.array(shortText).max(100).nullish(),
});
type Input = z.output<typeof input>;

const variables = z.record(z.string(), input).nullish();

const remote = z.object({
  type: z.enum(["streamable-http", "sse"]),
  url: shortText.regex(/^(https?:\/\/|\{)[\x21-\x7e]+$/i),
  variables,
  headers: z
    .array(input.extend({ name: z.string().regex(/^[\w.-]{1,100}$/), variables }))
    .max(20)
    .nullish(),
});

const entry = z.object({
  server: z.object({
    name: z.string().regex(/^[\w./-]{1,200}$/),
    title: listedText(100),
    description: listedText(300),
    version: listedText(40),
    websiteUrl: listedAddress.optional().catch(undefined),
    repository: z.object({ url: listedAddress }).optional().catch(undefined),
    remotes: z.array(z.unknown()).max(100).nullish(),
  }),
  _meta: z
    .object({ "io.modelcontextprotocol.registry/official": z.object({ status: z.string() }) })
    .optional()
    .catch(undefined),
});

export const maxRegistryPage = 100;

export const registryPage = z.object({
  servers: z.array(z.unknown()).max(maxRegistryPage).nullable(),
  metadata: z.object({ nextCursor: z.string().nullish() }).optional(),
});

const placeholder = /\{([\w.-]{1,100})\}/g;

/** A header with no value is one blank, named after it. Publishers often leave a placeholder undeclared. */
function templatesOf({ url, headers, variables: ofRemote }: z.output<typeof remote>) {
  const blanks = new Map<string, z.output<typeof blank>>();
  function collect(template: string, declared: z.output<typeof variables>, whole: Input): string {
    return template.replace(placeholder, (text, name: string) => {
      const own = declared && Object.hasOwn(declared, name) ? declared[name] : undefined;
      if (own?.value && !own.value.includes("{")) return own.value;
      const { description = whole.description, isSecret = whole.isSecret, choices, default: preset } = own ?? whole;
      blanks.set(name, {
        ...{ name, description, default: preset, choices: choices?.length ? choices : undefined },
        is_required: [whole.isRequired, own?.isRequired, blanks.get(name)?.is_required].includes(true),
        is_secret: isSecret ?? /auth|key|token|secret|password/i.test(name),
      });
      return text;
    });
  }
  return {
    url: collect(url, ofRemote, { isRequired: true, description: undefined }),
    headers: (headers ?? []).map(({ name, value = "", ...header }) => ({
      name,
      value: collect(value || `{${name}}`, { ...ofRemote, ...header.variables }, header),
    })),
    blanks: [...blanks.values()],
  };
}

/** The entry as a server that can be added, or why it is none. */
export function readRegistryEntry(listed: unknown): RegistryServer | "not_remote" | "unusable" {
  const { data } = entry.safeParse(listed);
  const status = data?._meta?.["io.modelcontextprotocol.registry/official"].status;
  if (!data || status === "deleted") return "unusable";
  const { websiteUrl, repository, remotes, ...server } = data.server;
  if (!remotes?.length) return "not_remote";
  const usable = remotes.flatMap((one) => remote.safeParse(one).data ?? []);
  const chosen = usable.find(({ type }) => type === "streamable-http") ?? usable[0];
  if (!chosen) return "unusable";
  return {
    ...server,
    website_url: websiteUrl ?? repository?.url,
    is_deprecated: status === "deprecated",
    ...templatesOf(chosen),
  };
}
