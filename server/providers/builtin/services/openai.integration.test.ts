import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { standInToken, startStandIn } from "@/test/support/stand-in";
import { failures, testFailures, testRefusals, testTools, WholeAnswer } from "@/test/support/tool-cases";

const { call, probe, server, admin, created } = await startStandIn("openai");

const base64 = (text) => Buffer.from(text, "latin1").toString("base64");
const [png, jpeg, mp3] = [base64("\x89PNG\r\n\0"), base64("\xff\xd8\xff\xe0"), base64("ID3\x04\0")];
const drawn = { data: [{ b64_json: png }], size: "1024x1024", usage: { total_tokens: 9 } };
const drawnResult = { size: "1024x1024", total_tokens: 9, count: 1 };
const job = (status, ...content) => ({
  id: "resp_1",
  status,
  error: null,
  output: [
    { type: "reasoning", content: [{ text: "left out" }] },
    { type: "message", content },
  ],
});
const state = (status) => ({ job_id: "resp_1", status });
const source = { title: "Report", url: "https://example.com/report" };
const cited = { type: "url_citation", ...source, start_index: 0 };
const made = { type: "container_file_citation", container_id: "cntr_1", file_id: "cfile_1", filename: "sum.csv" };
const analyzed = job("completed", { type: "output_text", text: "It is 3.", annotations: [made] });
const started = { model: "gpt-5.6-sol", instructions: expect.any(String), background: true, store: true };
const upload = (file) => [
  "purpose=user_data",
  "expires_after[anchor]=created_at",
  "expires_after[seconds]=86400",
  `file=${file}`,
];

testTools(call, [
  [
    "generate_image",
    { prompt: "A gate", size: "1024x1024" },
    [
      [
        "POST /v1/images/generations",
        drawn,
        {
          model: "gpt-image-2.6-flare",
          prompt: "A gate",
          n: 1,
          size: "1024x1024",
          quality: "medium",
          background: "auto",
          output_format: "png",
        },
      ],
    ],
    drawnResult,
  ],
  [
    "edit_image",
    { prompt: "Open it", images: [png, `data:image/jpeg;base64,${jpeg}`], mask: png, count: 2, quality: "high" },
    [
      [
        "POST /v1/images/edits",
        drawn,
        [
          ...[
            "model=gpt-image-2.6-flare",
            "n=2",
            "prompt=Open it",
            "size=auto",
            "quality=high",
            "background=auto",
            "output_format=png",
          ],
          ...[
            `image[]=file.png image/png ${png}`,
            `image[]=file.jpg image/jpeg ${jpeg}`,
            `mask=file.png image/png ${png}`,
          ],
        ],
      ],
    ],
    drawnResult,
  ],
  [
    "start_research",
    { prompt: "Why?", allowed_domains: ["example.com"] },
    [
      [
        "POST /v1/responses",
        job("queued"),
        {
          ...started,
          input: "Why?",
          tools: [{ type: "web_search", filters: { allowed_domains: ["example.com"] } }],
          max_tool_calls: 30,
          reasoning: { effort: "medium" },
        },
      ],
    ],
    state("queued"),
  ],
  [
    "get_research",
    { job_id: "resp_1" },
    [
      [
        "GET /v1/responses/resp_1",
        job("completed", { type: "output_text", text: "Because.", annotations: [cited, cited] }),
      ],
    ],
    { ...state("completed"), text: "Because.", sources: [source] },
  ],
  [
    "get_research",
    { job_id: "resp_1" },
    [["GET /v1/responses/resp_1", { ...job("failed"), error: { message: "No quota" } }]],
    { ...state("failed"), failure: "No quota" },
  ],
  [
    "cancel_research",
    { job_id: "resp_1" },
    [["POST /v1/responses/resp_1/cancel", job("cancelled")]],
    state("cancelled"),
  ],
  [
    "start_file_analysis",
    {
      prompt: "Sum it",
      files: [
        { name: "año; 1.csv", content: "1\n2" },
        { name: "b.png", content_base64: png },
      ],
      reasoning_effort: "low",
    },
    [
      ["POST /v1/files", { id: "file-1" }, upload(`año; 1.csv application/octet-stream ${base64("1\n2")}`)],
      ["POST /v1/files", { id: "file-2" }, upload(`b.png application/octet-stream ${png}`)],
      [
        "POST /v1/responses",
        job("queued"),
        {
          ...started,
          input: "Sum it",
          tools: [{ type: "code_interpreter", container: { type: "auto", file_ids: ["file-1", "file-2"] } }],
          reasoning: { effort: "low" },
        },
      ],
    ],
    state("queued"),
  ],
  [
    "get_file_analysis",
    { job_id: "resp_1" },
    [["GET /v1/responses/resp_1", analyzed]],
    { ...state("completed"), text: "It is 3.", files: [{ file_id: "cfile_1", filename: "sum.csv" }] },
  ],
  [
    "get_file_analysis",
    { job_id: "resp_1", file_id: "cfile_1" },
    [
      ["GET /v1/responses/resp_1", analyzed],
      ["GET /v1/containers/cntr_1/files/cfile_1/content", new WholeAnswer({ body: Buffer.from("sum\n3") })],
    ],
    { filename: "sum.csv", text: "sum\n3" },
  ],
  [
    "cancel_file_analysis",
    { job_id: "resp_1" },
    [["POST /v1/responses/resp_1/cancel", job("cancelled")]],
    state("cancelled"),
  ],
  [
    "transcribe_audio",
    { audio: mp3, languages: ["en", "de"], keywords: ["Toolgate"], prompt: "A call" },
    [
      [
        "POST /v1/audio/transcriptions",
        { text: "Hello", languages: [{ code: "en" }] },
        [
          "model=gpt-transcribe",
          "languages[]=en",
          "languages[]=de",
          "keywords[]=Toolgate",
          "prompt=A call",
          `file=file.mp3 audio/mpeg ${mp3}`,
        ],
      ],
    ],
    { text: "Hello", languages: ["en"] },
  ],
]);

test("an image comes as an attachment, from the model that an admin set", async () => {
  await created("PUT /services/openai/source", { settings: { image_model: "gpt-image-3" } });
  const { attachments, sent } = await call(
    "generate_image",
    { prompt: "A gate", output_format: "jpeg" },
    { body: { data: [{ b64_json: jpeg }] } },
  );
  expect(JSON.parse(sent[0].body).model).toBe("gpt-image-3");
  expect(attachments).toEqual([{ type: "image", mimeType: "image/jpeg", data: jpeg }]);
});

testRefusals(call, [
  [
    "edit_image",
    { prompt: "A", images: [png, mp3] },
    "`images.1` must be a file in one of these formats: png, jpg, webp",
  ],
  ["transcribe_audio", { audio: "https://example.com/a.mp3" }, "as base64"],
  [
    "start_file_analysis",
    { prompt: "A", files: [{ name: "a.csv", content: "1" }, { name: "b.csv" }] },
    "files.1.content",
  ],
  ["start_file_analysis", { prompt: "A", files: [{ name: "sales", content: "1" }] }, "with its extension"],
]);

const failing = (status, error, headers = {}) => ({ status, headers, body: { error } });
const noQuota = { type: "insufficient_quota", code: "insufficient_quota", message: "You exceeded your current quota." };
const tooFast = {
  type: "requests",
  code: "rate_limit_exceeded",
  message: "Rate limit reached. Please try again in 6.2s. Add a payment method for more.",
};
const restricted = failing(401, {
  message: "You have insufficient permissions for this operation. Missing scopes: api.model.read. Check your role.",
});

testFailures(call, "get_research", { job_id: "resp_1" }, [
  ["no quota, as a 429", failing(429, noQuota), failures.planLimit],
  ["a budget's end, as a 400", failing(400, { code: "billing_hard_limit_reached" }), failures.planLimit],
  ["a rate limit with its wait in words", failing(429, tooFast), failures.rateLimited(7)],
  ["slow_down", failing(429, { code: "slow_down" }, { "retry-after": "4" }), failures.rateLimited(4)],
  [
    "a request over the whole limit",
    failing(429, { ...tooFast, message: "Request too large for the model" }),
    failures.callers("too large"),
  ],
  ["a bad key", failing(401, { code: "invalid_api_key" }), failures.rejectedCredential],
  ["a missing scope, as a 401", restricted, failures.missingScope("api.model.read")],
  [
    "a retired model",
    failing(404, { code: "model_not_found", message: "The model does not exist" }),
    failures.callers("does not exist"),
  ],
  ["an overload", failing(503, { type: "server_error" }), failures.upstreams(true)],
]);

test("the probe lists models, and takes a key that may not", async () => {
  const models = { headers: { "openai-organization": "acme", "openai-project": "proj_1" }, body: { data: [] } };
  expect(await probe(models)).toMatchObject({ status: "verified", connected_as: "acme, proj_1" });
  expect(server.requests.at(-1)?.url).toBe("/v1/models");
  expect((await probe(restricted)).status).toBe("verified");
  expect((await probe(failing(401, { code: "invalid_api_key" }))).status).toBe("reauth_required");
});

describe("generate_speech", () => {
  /** Takes the next session, and has `respond` answer its request for a response. Resolves once it has closed. */
  async function nextSession(respond) {
    const [request, wire, head] = await once(server.http, "upgrade");
    const socket: any = await new Promise((resolve) =>
      new WebSocketServer({ noServer: true }).handleUpgrade(request, wire, head, resolve),
    );
    const events = [];
    socket.on("message", (data) => {
      events.push(JSON.parse(data));
      if (events.at(-1).type === "response.create") respond(socket);
    });
    await once(socket, "close");
    return { request, events };
  }
  const sending =
    (...events) =>
    (socket) =>
      events.forEach((event) => socket.send(JSON.stringify(event)));
  const audio = (bytes) => ({ type: "response.output_audio.delta", delta: bytes.toString("base64") });
  const done = (status, status_details?) => ({ type: "response.done", response: { status, status_details } });
  async function speak(respond, args = {}) {
    const [session, answer] = await Promise.all([
      nextSession(respond),
      call("generate_speech", { text: "Hello", ...args }),
    ]);
    return { ...session, ...answer };
  }

  test("has a realtime model read the text, and answers a WAV with its transcript", async () => {
    const samples = [Buffer.alloc(48_000, 1), Buffer.alloc(24_000, 2)];
    const transcript = { type: "response.output_audio_transcript.done", transcript: "Hello" };
    const respond = sending({ type: "session.updated" }, ...samples.map(audio), transcript, done("completed"));
    const { request, events, result, attachments } = await speak(respond, {
      voice: "cedar",
      speed: 1.2,
      style: "calm",
    });

    expect(request).toMatchObject({
      url: "/v1/realtime?model=gpt-realtime-2.1-mini",
      headers: { authorization: `Bearer ${standInToken}` },
    });
    expect(events).toEqual([
      {
        type: "session.update",
        session: {
          type: "realtime",
          audio: { output: { format: { type: "audio/pcm", rate: 24_000 }, voice: "cedar", speed: 1.2 } },
        },
      },
      {
        type: "response.create",
        response: {
          conversation: "none",
          output_modalities: ["audio"],
          instructions: expect.stringMatching(/word for word[^]*calm/),
          input: [{ type: "message", role: "user", content: [{ type: "input_text", text: "Hello" }] }],
        },
      },
    ]);
    expect(result).toEqual({
      model: "gpt-realtime-2.1-mini",
      transcript: "Hello",
      seconds: 1.5,
      media_type: "audio/wav",
      size_bytes: 72_044,
    });
    expect(attachments).toMatchObject([{ type: "audio", mimeType: "audio/wav" }]);
    const wav = Buffer.from(attachments[0].data, "base64");
    // As Python's `wave` writes it for these samples.
    expect(wav.toString("hex", 0, 44)).toBe(
      "524946466419010057415645666d74201000000001000100c05d000080bb0000020010006461746140190100",
    );
    expect(wav.subarray(44).equals(Buffer.concat(samples))).toBe(true);
  });

  test("says when the audio stops short", async () => {
    const { result } = await speak(sending(audio(Buffer.alloc(2)), done("incomplete", { reason: "content_filter" })));
    expect(result.incomplete).toBe("content_filter");
  });

  test.each([
    [
      "an error event",
      sending({ type: "error", error: { type: "invalid_request_error", message: "No such model" } }),
      failures.callers("No such model"),
    ],
    ["no quota", sending(done("failed", { error: noQuota })), failures.planLimit],
    ["a rate limit", sending(done("failed", { error: tooFast })), failures.rateLimited(7)],
    ["no audio", sending(done("completed")), { code: "UPSTREAM_ERROR", message: expect.stringContaining("no audio") }],
    [
      "a socket that closes early",
      (socket) => socket.close(1011),
      { code: "UPSTREAM_ERROR", message: expect.stringContaining("1011") },
    ],
    [
      "too much audio",
      (socket) => [1, 2].map(() => socket.send(Buffer.alloc(26 * 1024 * 1024))),
      { code: "TOO_LARGE" },
    ],
  ])("fails on %s, and closes the socket", async (_name, respond, expected) => {
    expect((await speak(respond)).error).toMatchObject(expected);
  });

  test("ends at the call's deadline, and closes the socket", async () => {
    const calling = admin("POST /tools/call/openai_generate_speech", {
      arguments: { text: "Hello" },
      timeout_seconds: 1,
    });
    const [{ body }] = await Promise.all([calling, nextSession(() => {})]);
    expect(body.error.code).toBe("UPSTREAM_TIMEOUT");
  });

  test.each([
    ["401 Unauthorized", { code: "invalid_api_key" }, failures.rejectedCredential],
    ["429 Too Many Requests", noQuota, failures.planLimit],
  ])("reads a handshake that is refused with %s", async (status, error, expected) => {
    const body = JSON.stringify({ error });
    server.http.once("upgrade", (_request, wire) =>
      wire.end(`HTTP/1.1 ${status}\r\ncontent-length: ${body.length}\r\n\r\n${body}`),
    );
    expect((await call("generate_speech", { text: "Hello" })).error).toMatchObject(expected);
  });
});
