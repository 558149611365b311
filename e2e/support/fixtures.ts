import { test as base, expect, type Page } from "@playwright/test";
import { restClient, signIn, type RestClient } from "../../test/support/clients";
import { startGateway, type Gateway } from "../../test/support/gateway";
import { startMcpUpstream, type FakeTool, type McpUpstream } from "../../test/support/mcp-upstream";

interface Fixtures {
  unclaimed: boolean;
  gatewayEnv: Record<string, string>;
  /** A real server of the test's own. */
  gateway: Gateway;
  /** In an object, since Playwright takes a list for a value and its options. */
  upstreamOptions: { tools?: FakeTool[] };
  upstream: McpUpstream;
  /** With the operator's key. */
  rest: RestClient;
  /** A page on which the operator is signed in. */
  dashboard: Page;
  /** Console errors that the test provokes. Any other fails it, as does a request to another origin. */
  expectedErrors: RegExp[];
}

/** The browser logs every refused request as an error. */
export const refusedRequest = (status: number) => new RegExp(`responded with a status of ${status}`);

/** Without a login, as the operator. */
export async function signInAs(page: Page, url: string, login?: { email: string; password: string }): Promise<void> {
  const pairs = (await signIn(url, login)).split("; ").map((pair) => pair.split("="));
  await page.context().addCookies(pairs.map(([name = "", value = ""]) => ({ name, value, url })));
}

/** Loads a page and waits until React has taken it over, since a click before that does nothing. */
export async function visit(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await untilInteractive(page);
}

export async function untilInteractive(page: Page): Promise<void> {
  // Next.js adds this element in an effect, once the page is hydrated.
  await page.locator("next-route-announcer").waitFor({ state: "attached" });
}

export const test = base.extend<Fixtures>({
  unclaimed: [false, { option: true }],
  gatewayEnv: [{}, { option: true }],
  async gateway({ unclaimed, gatewayEnv }, use) {
    const gateway = await startGateway({ unclaimed, env: gatewayEnv });
    await use(gateway);
    await gateway.stop();
  },
  upstreamOptions: [{}, { option: true }],
  async upstream({ upstreamOptions }, use) {
    const upstream = await startMcpUpstream(upstreamOptions);
    await use(upstream);
    await upstream.stop();
  },
  baseURL: ({ gateway }, use) => use(gateway.url),
  rest: ({ gateway }, use) => use(restClient(gateway.url)),
  async dashboard({ page, gateway }, use) {
    await signInAs(page, gateway.url);
    await use(page);
  },
  expectedErrors: [
    async ({ page }, use) => {
      const expected: RegExp[] = [];
      const problems: string[] = [];
      page.on("pageerror", (error) => problems.push(`${page.url()}: ${error.message}`));
      page.on("console", (message) => {
        if (message.type() === "error") problems.push(`${page.url()}: ${message.text()} ${message.location().url}`);
      });
      page.on("request", (request) => {
        const isForeign =
          !request.isNavigationRequest() && new URL(request.url()).origin !== new URL(page.url()).origin;
        if (isForeign) problems.push(`${page.url()} asked another origin for ${request.url()}`);
      });
      await use(expected);
      expect(problems.filter((problem) => !expected.some((pattern) => pattern.test(problem)))).toEqual([]);
    },
    { auto: true },
  ],
});
