"use client";

import { useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useOpenAdded } from "@/components/add-service/use-open-added";
import { failureOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { BrandCard, BrandCards } from "@/components/logos/brand-card";
import { Badge, type Tone } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";
import { AddedLink } from "./added-link";

type Vendor = Outputs["list_directory"]["servers"][number];

const authorizations: Record<Vendor["authorization"], { label: Message; tone?: Tone; note?: Message }> = {
  none: { label: msg("No sign-in"), tone: "success" },
  sign_in: { label: msg("Needs sign-in") },
  gated: {
    label: msg("May need approval"),
    tone: "warning",
    note: msg("It may refuse a client that the vendor hasn't approved."),
  },
  own_app: { label: msg("Needs your OAuth app"), tone: "accent" },
};

export function VendorCards({ vendors }: { vendors: Vendor[] }) {
  const t = useT();
  return (
    <BrandCards label={t("Vendors' servers")}>
      {vendors.map((vendor) => (
        <VendorCard key={vendor.url} vendor={vendor} />
      ))}
    </BrandCards>
  );
}

function VendorCard({ vendor }: { vendor: Vendor }) {
  const t = useT();
  const add = useMutation(useTRPC().add_service.mutationOptions({ onSuccess: useOpenAdded() }));
  const { name, display_name, url, added_as } = vendor;
  const { label, tone, note } = authorizations[vendor.authorization];
  const notes = [note && t(note), vendor.note].filter(Boolean).join(" ");
  return (
    <BrandCard
      name={display_name}
      logo={vendor.logo}
      subtitle={new URL(url).host}
      status={<Badge tone={tone}>{t(label)}</Badge>}
      action={
        added_as[0] ? (
          <AddedLink service={added_as[0]} />
        ) : (
          <Button
            icon={Plus}
            aria-label={t("Add {name}", { name: display_name })}
            pending={add.isPending || add.isSuccess}
            onClick={() => add.mutate({ name, display_name, kind: "mcp", url })}
          >
            {t("Add")}
          </Button>
        )
      }
    >
      <p>{vendor.summary}</p>
      {notes && (
        <p className="text-xs">
          <Prose text={notes} />
        </p>
      )}
      {add.error && <Notice tone="danger">{failureOf(add.error).message}</Notice>}
    </BrandCard>
  );
}
