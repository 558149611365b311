import { z } from "zod";
import type { PaidService } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { x402Limits } from "@/server/providers/x402/limits";
import type { CatalogService } from "../catalog/catalog";
import { catalogOf, requireService } from "../catalog/lookup";
import { originOf } from "../catalog/service-source";
import { pageFields, pageOf, pageSummary, serviceNameField, summarizePage } from "../operations/fields";
import { defineOperation, overwrites, reads } from "../operations/operation";
import { addressField, managesPayments, requireChecksum, seesPayments } from "./fields";
import { requireWallet } from "./organization-wallet";
import { hasMoved, paymentSettingsOf, paymentTopic, whyNotPayable } from "./payment-settings";
import { toUsdc, usdcField } from "./usdc";

const paidService = z.object({
  service: z.string(),
  max_price_usdc: z.string(),
  pay_to: z.string().nullable(),
  has_moved: z.boolean().describe("Its origin has changed, so it is not paid until this is set again."),
});

const termsOf = ({ maxPriceMicros, payTo }: PaidService) => ({ max_price_usdc: toUsdc(maxPriceMicros), pay_to: payTo });

const describe = (service: CatalogService, row: PaidService) => ({
  service: service.name,
  ...termsOf(row),
  has_moved: hasMoved(row, service),
});

const recorded = ({ name }: CatalogService, row: PaidService) => ({
  name: `x402 payments to \`${name}\``,
  ...termsOf(row),
  origin: row.origin,
});

const listPaidServices = defineOperation({
  name: "list_paid_services",
  description: "List the services that Toolgate pays when they ask for it by x402, each with its highest price.",
  route: "GET /payments/services",
  input: z.strictObject({ service: serviceNameField.optional().describe("Only this one."), ...pageFields(50, 200) }),
  output: z.object({ services: z.array(paidService), ...pageSummary }),
  ...seesPayments,
  annotations: reads,
  async run(context, { service: name, ...page }) {
    const [catalog, settings] = await Promise.all([catalogOf(context), paymentSettingsOf(context)]);
    const among = name ? [requireService(catalog, context.caller, name)] : [...catalog.services.values()];
    const services = among
      .flatMap((service) => {
        const row = settings.services.get(service.id);
        return row ? describe(service, row) : [];
      })
      .sort((one, other) => one.service.localeCompare(other.service));
    return { services: pageOf(services, page), ...summarizePage(services.length, page) };
  },
});

const setServicePayments = defineOperation({
  name: "set_service_payments",
  description:
    "Let Toolgate pay a service from the organization's wallet when it asks by x402, up to a price for each call. " +
    "Each caller's spending limits hold too.",
  route: "PUT /payments/services/{service}",
  input: z.strictObject({
    service: serviceNameField,
    max_price_usdc: usdcField(x402Limits.highestPriceUsdc).describe("For one call, such as 0.05."),
    pay_to: addressField.nullish().describe("The only address that may be paid. Left out, any that the service names."),
  }),
  output: paidService,
  ...managesPayments,
  annotations: overwrites,
  async run(context, input) {
    const payTo = input.pay_to ? await requireChecksum("pay_to", input.pay_to) : null;
    return context.change([paymentTopic], async ({ rows, record, catalog, author }) => {
      const service = requireService(catalog, author, input.service);
      const obstacle = whyNotPayable(service);
      if (obstacle) throw new ToolgateError("INVALID_SERVICE", obstacle);
      await requireWallet(rows);
      const where = { serviceId: service.id };
      const update = { origin: originOf(service.link.source), maxPriceMicros: input.max_price_usdc, payTo };
      const before = await rows.paidService.findUnique({ where });
      const create = { ...where, organizationId: author.organization.id, ...update };
      const after = await rows.paidService.upsert({ where, create, update });
      record({
        type: "payment_settings",
        targetId: service.id,
        before: before ? recorded(service, before) : undefined,
        after: recorded(service, after),
      });
      return describe(service, after);
    });
  },
});

const deleteServicePayments = defineOperation({
  name: "delete_service_payments",
  description: "Stop paying a service. From the next call, its demands are refused.",
  route: "DELETE /payments/services/{service}",
  input: z.strictObject({ service: serviceNameField }),
  output: z.object({ service: z.string() }),
  ...managesPayments,
  annotations: overwrites,
  run: (context, input) =>
    context.change([paymentTopic], async ({ rows, record, catalog, author }) => {
      const service = requireService(catalog, author, input.service);
      const where = { serviceId: service.id };
      const before = await rows.paidService.findUnique({ where });
      if (before) {
        await rows.paidService.delete({ where });
        record({ type: "payment_settings", targetId: service.id, before: recorded(service, before) });
      }
      return { service: service.name };
    }),
});

export const paidServiceOperations = [listPaidServices, setServicePayments, deleteServicePayments] as const;
