import type { FakeTool } from "./mcp-upstream";

const text = { type: "string" };
const recipients = { ...text, description: "Addresses, separated by commas." };

/** Each answers the arguments that it got. */
export const mailTools: FakeTool[] = [
  {
    name: "send",
    description: "Send an email.",
    inputSchema: {
      type: "object",
      properties: {
        to: recipients,
        cc: recipients,
        bcc: { type: "array", items: text },
        subject: text,
        body: text,
        priority: { type: "integer", minimum: 1 },
        format: { type: "string", enum: ["text", "html"] },
        labels: { type: "array", items: text },
        "x.trace": {},
      },
      required: ["to"],
    },
  },
  {
    name: "forward",
    description: "Forward an email.",
    inputSchema: {
      type: "object",
      properties: {
        message: { $ref: "#/$defs/Message" },
        original: { $ref: "#/$defs/Message" },
        files: { type: "array", items: { type: "object", properties: { id: { type: "integer" }, name: text } } },
      },
      $defs: { Message: { type: "object", properties: { to: text, subject: text } } },
    },
  },
  {
    name: "search",
    description: "Find emails.",
    readOnly: true,
    inputSchema: { type: "object", properties: { to: text, password: text } },
  },
];
