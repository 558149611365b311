"use client";

import { useQuery } from "@tanstack/react-query";
import { LogIn } from "lucide-react";
import type { ReactNode } from "react";
import { failureOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { shortenReturn } from "./long-return";
import { SsoFailure } from "./sso-failure";
import { ssoStartPath } from "./start-path";

interface SsoButtonsProps {
  /** The token of the invitation to take up. */
  invitation?: string;
  /** Shows only this provider. */
  providerId?: string | null;
  next?: string;
  /** The other way in, shown below. */
  children?: ReactNode;
}

/** A button for each provider, and why the last attempt failed. Preload `list_sign_in_providers` for the first paint. */
export function SsoButtons({ invitation, providerId, next, children }: SsoButtonsProps) {
  const t = useT();
  const { data, error } = useQuery(useTRPC().list_sign_in_providers.queryOptions({}));
  const providers = data?.providers.filter(({ provider_id }) => !providerId || provider_id === providerId) ?? [];
  return (
    <div className="flex flex-col gap-3 empty:hidden">
      <SsoFailure />
      {error && <Notice tone="warning">{failureOf(error).message}</Notice>}
      {providers.map(({ provider_id, name }) => (
        <Button
          key={provider_id}
          icon={LogIn}
          onClick={() => location.assign(ssoStartPath(provider_id, { invitation, next: next && shortenReturn(next) }))}
        >
          <span className="truncate">{t("Continue with {name}", { name })}</span>
        </Button>
      ))}
      {children && providers.length > 0 && (
        <p className="flex items-center gap-3 text-xs text-muted before:flex-1 before:border-t after:flex-1 after:border-t">
          {t("or")}
        </p>
      )}
      {children}
    </div>
  );
}
