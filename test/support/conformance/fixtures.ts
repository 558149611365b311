import { textResult, writeEvent, type FakeTool } from "../mcp-upstream";

// The tools that the official suite calls by name. A service's name comes before each, so `test` gives `test_simple_text`.

const text = { type: "text", text: "Some text." };
const image = { type: "image", mimeType: "image/png", data: "iVBORw0KGgo=" };
const audio = { type: "audio", mimeType: "audio/wav", data: "UklGRg==" };
const resource = { type: "resource", resource: { uri: "test://note", mimeType: "text/plain", text: "A note." } };

const answering = (name: string, ...content: object[]): FakeTool => ({
  name,
  readOnly: true,
  run: () => ({ content }),
});

/** A write, so that the gateway asks the client's user to confirm it. */
const confirmed = (name: string): FakeTool => ({ name, run: () => textResult("Done.") });

const withProgress: FakeTool = {
  name: "tool_with_progress",
  readOnly: true,
  run(_args, { body }, response) {
    const { id, params } = JSON.parse(body);
    const { progressToken } = params._meta;
    for (const progress of [0, 50, 100])
      writeEvent(response, { method: "notifications/progress", params: { progressToken, progress, total: 100 } });
    writeEvent(response, { id, result: textResult("Done.") }).end();
  },
};

const string = { type: "string" };

const withRichSchema: FakeTool = {
  name: "schema_2020_12_tool",
  inputSchema: {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    type: "object",
    $defs: { address: { $anchor: "postal", type: "object", properties: { city: string } } },
    properties: { address: { $ref: "#/$defs/address" }, parcel: string, letter: string },
    allOf: [{ anyOf: [{ required: ["parcel"] }, { required: ["letter"] }] }],
    if: { required: ["parcel"] },
    then: { required: ["address"] },
    else: { required: ["letter"] },
    additionalProperties: false,
  },
};

export const fixtureServices: Record<string, FakeTool[]> = {
  json: [withRichSchema],
  test: [
    answering("simple_text", text),
    answering("image_content", image),
    answering("audio_content", audio),
    answering("embedded_resource", resource),
    answering("multiple_content_types", text, image, resource),
    answering("logging_tool", text),
    answering("reconnection", text),
    { name: "error_handling", readOnly: true, run: () => ({ content: [text], isError: true }) },
    withProgress,
    confirmed("streaming_elicitation"),
    confirmed("input_required_result_elicitation"),
    confirmed("input_required_result_request_state"),
    confirmed("input_required_result_tampered_state"),
  ],
};
