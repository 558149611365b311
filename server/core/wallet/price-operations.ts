import { z } from "zod";
import { catalogOf, requireTool } from "../catalog/lookup";
import { editSettings } from "../catalog/tool-operations";
import { toolSettingFields } from "../catalog/tool-settings";
import { pageFields, pageOf, pageSummary, summarizePage, toolNameField } from "../operations/fields";
import { defineOperation } from "../operations/operation";
import { managesSpending, readsSpending } from "./fields";

const price = z.object({ tool_name: z.string(), service: z.string(), price_per_call_cents: z.int() });

export const listToolPrices = defineOperation({
  name: "list_tool_prices",
  description: "List the tools that cost credits.",
  route: "GET /spending/prices",
  input: z.strictObject(pageFields(50, 200)),
  output: z.object({ prices: z.array(price), ...pageSummary }),
  ...readsSpending,
  async run(context, input) {
    const prices = [...(await catalogOf(context)).tools.values()].flatMap(({ name, service, settings }) => {
      const { price_per_call_cents } = settings;
      return price_per_call_cents ? { tool_name: name, service: service.name, price_per_call_cents } : [];
    });
    return { prices: pageOf(prices, input), ...summarizePage(prices.length, input) };
  },
});

export const setToolPrice = defineOperation({
  name: "set_tool_price",
  description: "Set what one call of a tool costs in credits, from the next call on.",
  route: "PUT /tools/{tool_name}/price",
  input: z.strictObject({
    tool_name: toolNameField,
    price_per_call_cents: toolSettingFields.price_per_call_cents.nullable().describe("0 or null makes it free."),
  }),
  output: price,
  ...managesSpending,
  async run(context, { tool_name, price_per_call_cents }) {
    const tool = requireTool(await catalogOf(context), context.caller, tool_name);
    await context.change(["catalog"], (guarded) => editSettings(guarded, tool, { price_per_call_cents }));
    return { tool_name, service: tool.service.name, price_per_call_cents: price_per_call_cents ?? 0 };
  },
});
