import fc from "fast-check";
import { expect, test } from "vitest";
import { chains, networks } from "@/server/providers/x402/chains";
import type { Offer } from "@/server/providers/x402/offers";
import type { CatalogService } from "../catalog/catalog";
import { decidePayment } from "./decide-payment";
import type { PaymentSettings } from "./payment-settings";

const [network, origin, payTo] = ["eip155:8453", "https://seller.example", "0xAb"] as const;
const source = { kind: "openapi", url: origin };
const service = { id: "s", name: "quotes", kind: "openapi", link: { source } } as CatalogService;
const settings = {
  wallet: { network, asset: chains[network].usdc },
  services: new Map([["s", { origin, maxPriceMicros: 500, payTo }]]),
} as unknown as PaymentSettings;
const allowed = { index: 0, scheme: "exact", transferMethod: "eip3009", network, asset: chains[network].usdc, payTo };

const usually = <T>(usual: T, ...others: T[]) => fc.constantFrom(usual, usual, usual, ...others);
const offers = fc.array(
  fc.record<Offer>({
    index: fc.nat(),
    scheme: usually("exact", "upto"),
    transferMethod: usually("eip3009", "permit2"),
    network: usually<string>(network, networks[1]!),
    asset: usually<string>(allowed.asset, chains[networks[1]!].usdc),
    payTo: usually(payTo, "0xCd"),
    amount: fc.bigInt(0n, 1000n),
  }),
  { minLength: 1 },
);

test("the cheapest offer within every rule is paid, and no other", () => {
  fc.assert(
    fc.property(offers, (offers) => {
      const amounts = offers
        .filter((offer) =>
          Object.entries(allowed).every(([key, value]) => key === "index" || offer[key as keyof Offer] === value),
        )
        .map(({ amount }) => Number(amount));
      const decide = () => decidePayment(settings, { service, offers }, "").offer;
      const cheapest = Math.min(...amounts);
      if (cheapest > 500) expect(decide).toThrow("Nothing was paid");
      else expect(decide()).toMatchObject({ ...allowed, index: expect.anything(), amount: BigInt(cheapest) });
    }),
    { seed: 1 },
  );
});

test("a demand from another origin, or through a data-plane agent, is not paid", () => {
  const asked = { service, offers: [{ ...allowed, amount: 1n }] };
  expect(() => decidePayment(settings, { ...asked, foreignOrigin: "https://other.example" }, "")).toThrow("own origin");
  const behind = { ...service, link: { source: { ...source, networkAgent: "office" } } } as CatalogService;
  expect(() => decidePayment(settings, { ...asked, service: behind }, "")).toThrow("data-plane agent");
});
