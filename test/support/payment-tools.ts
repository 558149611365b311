import type { FakeTool } from "./mcp-upstream";

export const paymentTools: FakeTool[] = [
  {
    name: "refund",
    description: "Refund a charge.",
    inputSchema: {
      type: "object",
      properties: {
        charge: { type: "string" },
        amount: { type: "number" },
        notify: { type: "string" },
        password: { type: "string" },
      },
    },
  },
  { name: "balance", description: "Read the balance.", readOnly: true },
];

export const overHundred = { field: "amount", operator: "greater_than", value: 100 };
