import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import type { Json } from "@/server/platform/json";
import { decodeFile } from "../../openapi/call/decode-file";
import { toAttachment } from "../../openapi/call/read-reply";
import type { ToolOutput } from "../../provider";
import { jsonOf, type Api } from "../api";
import { defineProvider, tool } from "../define-provider";
import { at, keep, listAt, pick, textAt } from "../shape";
import { contentFields, readContent } from "../support/file-content";
import { formatOf, showBytes } from "../support/file-formats";
import { identifier, matching, text } from "../support/inputs";
import { keepMissingScope } from "../support/missing-scope";
import { diagnoseOpenAi } from "../support/openai-errors";
import { speak } from "../support/realtime-speech";
import { compact, pickWith, unlessEmpty } from "../support/results";

const file = text.describe("Its bytes as base64, or a data URL.");
const jobId = identifier.describe("The job_id that starting it gave.");
const reasoningEffort = z
  .enum(["low", "medium", "high"])
  .default("medium")
  .describe("More costs more and takes longer.");
const imageOptions = {
  count: z.int().min(1).max(4).default(1),
  size: z.enum(["1024x1024", "1536x1024", "1024x1536", "auto"]).default("auto"),
  quality: z.enum(["low", "medium", "high", "auto"]).default("medium").describe("Higher costs more."),
  background: z.enum(["transparent", "opaque", "auto"]).default("auto"),
  output_format: z.enum(["png", "jpeg", "webp"]).default("png"),
};
const imageFormats = ["png", "jpg", "webp"];
const audioFormats = ["mp3", "wav", "m4a", "mp4", "ogg", "flac", "webm"];
const slowSeconds = 300;

const uploadLifeSeconds = 24 * 60 * 60;

/** A file as the multipart encoder takes it. */
const asPart = (bytes: Buffer, name: string, mediaType = "application/octet-stream") =>
  `data:${mediaType};name=${encodeURIComponent(name)};base64,${bytes.toString("base64")}`;

/** OpenAI goes by a part's media type and file name, which bare base64 lacks. */
function mediaPart(encoded: string, argument: string, extensions: string[]): string {
  const { bytes } = decodeFile(encoded, argument);
  const format = formatOf(bytes);
  if (!format || !extensions.includes(format.extension))
    throw invalidArgument(argument, `must be a file in one of these formats: ${extensions.join(", ")}`);
  return asPart(bytes, `file.${format.extension}`, format.mediaType);
}

function showImages(body: Json, format: string): ToolOutput {
  const images = listAt(body, "data").flatMap((image) => textAt(image, "b64_json") ?? []);
  if (images.length === 0)
    throw new ToolgateError("UPSTREAM_ERROR", "OpenAI answered with no image.", { sent: true, upstream_body: body });
  return {
    result: pickWith(
      body,
      { ...keep("size", "quality"), total_tokens: "usage.total_tokens" },
      { count: images.length },
    ),
    attachments: images.map((image) => toAttachment(`image/${format}`, image)),
  };
}

const partsOf = (response: Json) =>
  listAt(response, "output").flatMap((item) => (at(item, "type") === "message" ? listAt(item, "content") : []));

/** What the answer cites, each once. */
function citationsOf(response: Json, type: string, key: string): Json[] {
  const all = partsOf(response).flatMap((part) =>
    listAt(part, "annotations").filter((one) => at(one, "type") === type),
  );
  return [...new Map(all.map((one) => [at(one, key), one])).values()];
}

const filesOf = (response: Json) => citationsOf(response, "container_file_citation", "file_id");
const wordsOf = (response: Json, name: string) =>
  unlessEmpty(partsOf(response).flatMap((part) => textAt(part, name) ?? []))?.join("\n\n");

function describeJob(response: Json): Json {
  return compact({
    job_id: at(response, "id"),
    status: at(response, "status"),
    text: wordsOf(response, "text"),
    refusal: wordsOf(response, "refusal"),
    sources: unlessEmpty(citationsOf(response, "url_citation", "url").map((one) => pick(one, keep("title", "url")))),
    files: unlessEmpty(filesOf(response).map((one) => pick(one, keep("file_id", "filename")))),
    failure: textAt(response, "error.message") ?? textAt(response, "incomplete_details.reason"),
    total_tokens: at(response, "usage.total_tokens"),
  });
}

const inBackground = { background: true, store: true };

const cancelJob = (action: string, what: string) =>
  tool({
    action,
    description: `Stop ${what} that is still running. What it has used so far is still billed.`,
    effect: "write",
    input: z.strictObject({ job_id: jobId }),
    request: "POST /responses/{job_id}/cancel",
    result: describeJob,
  });

/** A restricted key may not list models, and is good all the same. */
async function checkKey(api: Api): Promise<ToolOutput> {
  const reply = await api.send("GET /models").catch(keepMissingScope);
  if (reply instanceof ToolgateError) return { result: {} };
  jsonOf(reply);
  const owners = [reply.headers["openai-organization"], reply.headers["openai-project"]];
  return { result: compact({ account: unlessEmpty(owners.filter(Boolean))?.join(", ") }) };
}

export default defineProvider({
  name: "openai",
  displayName: "OpenAI",
  summary: "Images, speech, transcription, web research and file analysis by OpenAI's models.",
  logo: "logos:openai-icon",
  baseUrl: "https://api.openai.com/v1",
  settings: {
    image_model: { default: "gpt-image-2.6-flare", description: "Generates and edits images." },
    research_model: { default: "gpt-5.6-sol", description: "Does research. A reasoning model with web search." },
    analysis_model: {
      default: "gpt-5.6-sol",
      description: "Analyzes files. A reasoning model with the code interpreter.",
    },
    transcription_model: { default: "gpt-transcribe", description: "Transcribes audio." },
    speech_model: { default: "gpt-realtime-2.1-mini", description: "Reads text aloud. A model of the Realtime API." },
  },
  auth: {
    key: {
      label: "API key",
      help: "Create a key in a project of its own, and give that project a budget: these tools spend its money.",
      url: "https://platform.openai.com/api-keys",
    },
  },
  probe: {
    action: "check_key",
    connectedAs: "account",
    unlisted: tool({
      action: "check_key",
      description: "Tell whose key this is.",
      effect: "read",
      input: z.strictObject({}),
      run: checkKey,
    }),
  },
  diagnose: ({ status, headers, body }) =>
    status >= 400 ? diagnoseOpenAi(at(body, "error"), status, headers) : undefined,
  tools: [
    tool({
      action: "generate_image",
      description: "Generate images from a description. They come as attachments.",
      timeoutSeconds: slowSeconds,
      effect: "write",
      input: z.strictObject({ prompt: text.max(32_000), ...imageOptions }),
      async run(api, { count, ...options }) {
        const json = { model: api.settings.image_model, n: count, ...options };
        return showImages(await api.json("POST /images/generations", { json }), options.output_format);
      },
    }),
    tool({
      action: "edit_image",
      description: "Edit an image, or combine several, as a description says. The new images come as attachments.",
      timeoutSeconds: slowSeconds,
      effect: "write",
      input: z.strictObject({
        prompt: text.max(32_000),
        images: z.array(file).min(1).max(16).describe("PNG, JPEG or WebP."),
        mask: text
          .optional()
          .describe("A PNG of the first image's size, transparent where that may change. Base64 or a data URL."),
        ...imageOptions,
      }),
      async run(api, { images, mask, count, ...options }) {
        const files = {
          "image[]": images.map((image, index) => mediaPart(image, `images.${index}`, imageFormats)),
          mask: mask && mediaPart(mask, "mask", ["png"]),
        };
        const fields = { model: api.settings.image_model, n: count, ...options, ...files };
        const body = await api.json("POST /images/edits", { multipart: { fields, files: Object.keys(files) } });
        return showImages(body, options.output_format);
      },
    }),
    tool({
      action: "start_research",
      description:
        "Start deep research on the web, for a report with sources. It runs for minutes: poll openai_get_research with its job_id.",
      effect: "write",
      input: z.strictObject({
        prompt: text.describe("The question, with all its context: the model asks nothing back."),
        allowed_domains: z
          .array(identifier)
          .min(1)
          .max(100)
          .optional()
          .describe("Search only these, such as example.com."),
        max_searches: z.int().min(1).max(200).default(30).describe("Bounds its cost and time."),
        reasoning_effort: reasoningEffort,
      }),
      request: "POST /responses",
      send: ({ prompt, allowed_domains, max_searches, reasoning_effort }, settings) => ({
        json: {
          model: settings.research_model,
          instructions: "Research the request on the web, and write a report that cites its sources. Ask no questions.",
          input: prompt,
          tools: [{ type: "web_search", filters: allowed_domains && { allowed_domains } }],
          max_tool_calls: max_searches,
          reasoning: { effort: reasoning_effort },
          ...inBackground,
        },
      }),
      result: describeJob,
    }),
    tool({
      action: "get_research",
      description:
        "Read the status of research, and its report and sources once completed. While it is queued or in_progress, ask again later.",
      effect: "read",
      input: z.strictObject({ job_id: jobId }),
      request: "GET /responses/{job_id}",
      result: describeJob,
    }),
    cancelJob("cancel_research", "research"),
    tool({
      action: "start_file_analysis",
      description:
        "Upload files (CSV, Excel, PDF and more) for a model to analyze with Python. Poll openai_get_file_analysis with its job_id.",
      timeoutSeconds: slowSeconds,
      effect: "write",
      input: z.strictObject({
        prompt: text.describe("What to find out or make."),
        files: z
          .array(
            z.strictObject({
              name: matching(/^[^"/\\\p{Cc}\p{Cs}]+\.\w+$/u, "must be a file's name with its extension").describe(
                "Such as sales.csv.",
              ),
              ...contentFields,
            }),
          )
          .min(1)
          .max(10),
        reasoning_effort: reasoningEffort,
      }),
      async run(api, { prompt, files, reasoning_effort }) {
        // All are decoded before any is sent.
        const parts = files.map((one, index) => asPart(readContent(one, `files.${index}.`).bytes, one.name));
        const expiry = { "expires_after[anchor]": "created_at", "expires_after[seconds]": uploadLifeSeconds };
        const ids = [];
        for (const part of parts) {
          const fields = { purpose: "user_data", ...expiry, file: part };
          ids.push(at(await api.json("POST /files", { multipart: { fields, files: ["file"] } }), "id"));
        }
        const json = {
          model: api.settings.analysis_model,
          instructions: "Use the python tool on the uploaded files to answer. Ask no questions.",
          input: prompt,
          tools: [{ type: "code_interpreter", container: { type: "auto", file_ids: ids } }],
          reasoning: { effort: reasoning_effort },
          ...inBackground,
        };
        return { result: describeJob(await api.json("POST /responses", { json })) };
      },
    }),
    tool({
      action: "get_file_analysis",
      description:
        "Read the status of a file analysis, and its answer once completed. While it is queued or in_progress, ask again later.",
      effect: "read",
      input: z.strictObject({
        job_id: jobId,
        file_id: identifier
          .optional()
          .describe("Downloads one of the files that it made. OpenAI drops them after 20 idle minutes."),
      }),
      async run(api, { file_id }) {
        const response = await api.json("GET /responses/{job_id}");
        if (!file_id) return { result: describeJob(response) };
        const made = filesOf(response).find((one) => at(one, "file_id") === file_id);
        if (!made) throw invalidArgument("file_id", "is none of this job's files. Leave it out to list them");
        const { bytes } = await api.send("GET /containers/{container_id}/files/{file_id}/content", {
          path: { container_id: textAt(made, "container_id") },
          headers: { accept: "*/*" },
        });
        return showBytes(compact({ filename: at(made, "filename") }), bytes);
      },
    }),
    cancelJob("cancel_file_analysis", "a file analysis"),
    tool({
      action: "transcribe_audio",
      description: `Speech to text: write out a recording, with no timestamps or speaker labels. Formats: ${audioFormats.join(", ")}.`,
      timeoutSeconds: slowSeconds,
      effect: "write",
      input: z.strictObject({
        audio: file,
        languages: z
          .array(identifier)
          .min(1)
          .optional()
          .describe("Those that may be spoken, as ISO 639-1 codes such as en."),
        keywords: z.array(identifier).min(1).optional().describe("Names and terms to expect."),
        prompt: text.optional().describe("What the recording is about."),
      }),
      request: "POST /audio/transcriptions",
      send: ({ audio, languages, keywords, prompt }, settings) => ({
        multipart: {
          fields: {
            model: settings.transcription_model,
            "languages[]": languages,
            "keywords[]": keywords,
            prompt,
            file: mediaPart(audio, "audio", audioFormats),
          },
          files: ["file"],
        },
      }),
      result: { text: "text", languages: "languages[].code" },
    }),
    tool({
      action: "generate_speech",
      description:
        "Turn text into speech, as a WAV attachment. A realtime model reads the text and may stray from it: compare its transcript.",
      timeoutSeconds: slowSeconds,
      effect: "write",
      input: z.strictObject({
        text: text.max(4096),
        voice: z
          .enum(["marin", "cedar", "alloy", "ash", "ballad", "coral", "echo", "sage", "shimmer", "verse"])
          .default("marin"),
        speed: z.number().min(0.25).max(1.5).default(1),
        style: text.max(1000).optional().describe("Such as: calm and warm."),
      }),
      run: (api, speech) => speak(api, speech, api.settings.speech_model ?? ""),
    }),
  ],
});
