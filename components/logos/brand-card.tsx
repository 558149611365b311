import type { ReactNode } from "react";
import { BrandLogo } from "./brand-logo";

export function BrandCards({ label, children }: { label: string; children: ReactNode }) {
  return (
    <ul aria-label={label} className="grid grid-cols-[repeat(auto-fill,minmax(min(17rem,100%),1fr))] gap-3">
      {children}
    </ul>
  );
}

interface BrandCardProps {
  name: string;
  logo?: string;
  subtitle?: string;
  status?: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

export function BrandCard({ name, logo, subtitle, status, action, children }: BrandCardProps) {
  return (
    <li aria-label={name} className="relative flex min-w-0 flex-col gap-2.5 rounded-lg border p-3.5">
      <div className="flex items-center gap-3">
        <BrandLogo name={name} logo={logo} />
        <div className="min-w-0">
          <p className="line-clamp-2 text-base font-medium wrap-anywhere">{name}</p>
          {subtitle && <p className="font-mono text-xs wrap-anywhere text-muted">{subtitle}</p>}
        </div>
      </div>
      <div className="flex flex-1 flex-col gap-1.5 wrap-anywhere text-muted">{children}</div>
      <div className="flex min-h-8 items-center justify-between gap-2">
        <div className="flex min-w-0 flex-wrap items-center gap-1">{status}</div>
        {action}
      </div>
    </li>
  );
}
