import { expect, test } from "vitest";
import { findFaults } from "./api-description";

const note = { properties: { text: { type: "string" }, state: { enum: ["open"] } }, required: ["text"] };
const content = { "application/json": { schema: { $ref: "#/components/schemas/note" } } };
const parameters = [{ in: "query", name: "limit", schema: { type: "integer", maximum: 5 } }];
const document = {
  servers: [{ url: "https://api.example/v1" }],
  paths: { "/notes/{id}": { post: { parameters, requestBody: { required: true, content } } } },
  components: { schemas: { note } },
};

test.each([
  ["/v1/notes/1?limit=5", '{"text":"a"}', []],
  ["/v1/notes/1/2", '{"text":"a"}', ["no such operation"]],
  ["/v1/notes/1?limit=6", '{"text":"a"}', ["query/limit must be <= 5"]],
  ["/v1/notes/1?page=2", '{"text":"a"}', ['"page"']],
  ["/v1/notes/1", "", ["no body"]],
  ["/v1/notes/1", '{"text":"a","txet":"a"}', ['"txet"']],
  ["/v1/notes/1", '{"state":"shut"}', ["required property 'text'", "body/state must be equal"]],
])("the check of %s with %s finds %j", async (url, body, faults) => {
  const headers = { "content-type": "application/json" };
  const found = await findFaults(document, { method: "POST", url, headers, body, bytes: Buffer.from(body) });
  expect(found.slice(0, faults.length || undefined)).toEqual(faults.map((words) => expect.stringContaining(words)));
});
