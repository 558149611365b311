import type { ServerResponse } from "node:http";
import { x402HTTPResourceServer, x402ResourceServer } from "@x402/core/server";
import type { Network, PaymentPayload, Price } from "@x402/core/types";
import { ExactEvmScheme } from "@x402/evm/exact/server";
import { startLocalServer, type SeenRequest } from "./local-server";
import { startMcpUpstream, textResult, type FakeTool } from "./mcp-upstream";
import { startChain } from "./x402-chain";

export const sellerAddress = "0x209693Bc6afc0C5328bA36FaF03C514EF312287C";
export const quote = { symbol: "ACME", price: 42 };

const usualTerms = {
  scheme: "exact",
  price: "$0.01" as Price,
  network: "eip155:84532" as Network,
  payTo: sellerAddress,
  maxTimeoutSeconds: 60,
};

const done = { responses: { 200: { description: "Done" } } };
const spec = JSON.stringify({
  openapi: "3.1.0",
  info: { title: "Quotes", version: "1" },
  paths: {
    "/quote": { get: { operationId: "get_quote", description: "Read a share's latest price.", ...done } },
    "/orders": { post: { operationId: "order_report", description: "Order a report on a company.", ...done } },
  },
});

type Handler = (seen: SeenRequest, response: ServerResponse) => unknown;

/** An API and an MCP server that charge through the official server package. Its facilitator is in this process. */
export async function startSeller() {
  const chain = startChain();
  const official = new x402ResourceServer(chain.facilitator).register("eip155:*", new ExactEvmScheme());
  await official.initialize();
  const state = {
    terms: { ...usualTerms },
    /** Answers the API's requests in place of `sell`. */
    handler: undefined as Handler | undefined,
    /** What a paid MCP call is given. */
    goods: JSON.stringify(quote),
    failsWhenPaid: false,
  };

  /** What the official middlewares do. Answers whether the request is paid for, and otherwise has refused it. */
  async function charge({ method, url, headers }: SeenRequest, response: ServerResponse): Promise<boolean> {
    const gate = new x402HTTPResourceServer(official, { accepts: state.terms });
    const adapter = {
      getHeader: (name: string) => headers[name.toLowerCase()] as string | undefined,
      getMethod: () => method,
      getPath: () => url,
      getUrl: () => `http://${headers.host}${url}`,
      getAcceptHeader: () => "application/json",
      getUserAgent: () => "",
    };
    const checked = await gate.processHTTPRequest({ adapter, method, path: url });
    if (checked.type === "no-payment-required") return true;
    const settled =
      checked.type === "payment-verified"
        ? await gate.processSettlement(checked.paymentPayload, checked.paymentRequirements)
        : { success: false as const, response: checked.response };
    if (settled.success) response.setHeaders(new Map(Object.entries(settled.headers)));
    else
      response.writeHead(settled.response.status, settled.response.headers).end(JSON.stringify(settled.response.body));
    return settled.success;
  }

  const sell: Handler = async (seen, response) =>
    (await charge(seen, response)) && response.setHeader("content-type", "application/json").end(JSON.stringify(quote));

  async function sellInMeta(payment: PaymentPayload | undefined) {
    const accepts = await official.buildPaymentRequirements(state.terms);
    const accepted = payment && official.findMatchingRequirements(accepts, payment);
    const verdict = accepted && (await official.verifyPayment(payment, accepted));
    if (accepted && verdict?.isValid) {
      const receipt = await official.settlePayment(payment, accepted);
      return { ...textResult(state.goods), isError: state.failsWhenPaid, _meta: { "x402/payment-response": receipt } };
    }
    const demand = await official.createPaymentRequiredResponse(
      accepts,
      { url: "mcp://tool/quote" },
      verdict?.invalidReason,
    );
    return { ...textResult(JSON.stringify(demand)), structuredContent: demand, isError: true };
  }

  const tools: FakeTool[] = [
    {
      name: "quote",
      readOnly: true,
      run: (_args, { body }) => sellInMeta(JSON.parse(body).params._meta?.["x402/payment"]),
    },
    {
      name: "quote_by_error",
      readOnly: true,
      async run(_args, { body }, response) {
        const { id, params } = JSON.parse(body);
        const result = await sellInMeta(params._meta?.["x402/payment"]);
        if (!("structuredContent" in result)) return result;
        const error = { code: 402, message: "Payment required", data: result.structuredContent };
        response.setHeader("content-type", "application/json").end(JSON.stringify({ jsonrpc: "2.0", id, error }));
        return undefined;
      },
    },
    {
      name: "quote_over_http",
      readOnly: true,
      run: async (_args, seen, response) => ((await charge(seen, response)) ? textResult(state.goods) : undefined),
    },
  ];
  const api = await startLocalServer((seen, response) => (state.handler ?? sell)(seen, response));
  const mcp = await startMcpUpstream({ tools });
  const open = { default_access: "everyone", allow_private_network: true } as const;

  return Object.assign(state, {
    ...{ chain, api, mcp, sell },
    /** For `POST /services`. */
    apiService: { kind: "openapi", spec, url: api.origin, ...open } as const,
    mcpService: { kind: "mcp", url: mcp.url, ...open } as const,
    /** The distinct payments that it has been sent, in any form. */
    signatures() {
      const sent = [...api.requests, ...mcp.requests].map(
        ({ headers, body }) =>
          headers["payment-signature"] ?? headers["x-payment"] ?? /"signature":"\w+"/.exec(body)?.[0],
      );
      return [...new Set(sent)].filter(Boolean);
    },
    reset() {
      Object.assign(state, {
        terms: { ...usualTerms },
        handler: undefined,
        goods: JSON.stringify(quote),
        failsWhenPaid: false,
      });
      api.requests.length = mcp.requests.length = chain.transfers.length = 0;
      chain.balances.clear();
    },
    stop: () => Promise.all([api.stop(), mcp.stop()]),
  });
}
