"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { BrandLogo, type BrandLogoProps } from "./brand-logo";

/** The logo of one of the organization's services, by its name. */
export function ServiceLogo({ name, size }: Omit<BrandLogoProps, "logo">) {
  const logos = useQuery(useTRPC().list_service_logos.queryOptions({})).data?.logos ?? {};
  return <BrandLogo name={name} logo={Object.hasOwn(logos, name) ? logos[name] : undefined} size={size} />;
}
