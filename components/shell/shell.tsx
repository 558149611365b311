"use client";

import type { ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { WritesPausedBanner } from "@/components/pauses/writes-paused-banner";
import { Logo } from "@/components/ui/logo";
import { CommandMenuButton } from "./command-menu-button";
import { Navigation } from "./navigation";
import { UserMenu } from "./user-menu";

/**
 * A sidebar on a wide screen. On a phone the same elements wrap into a bar at the top.
 * A page with `data-fills-window` gets the height that the banners leave, and scrolls its own parts.
 */
export function Shell({ children }: { children: ReactNode }) {
  const t = useT();
  return (
    <div className="flex min-h-view flex-col md:flex-row">
      <a
        href="#content"
        className="fixed top-2 left-2 z-50 rounded-md bg-raised px-3 py-2 shadow-overlay not-focus:sr-only"
      >
        {t("Skip to content")}
      </a>
      <header className="z-20 flex shrink-0 flex-wrap items-center gap-2 border-b p-2 md:sticky md:top-banner md:h-view md:w-56 md:flex-col md:flex-nowrap md:items-stretch md:border-r md:border-b-0 md:p-3">
        <div className="flex h-9 items-center gap-2 px-1.5 text-base font-semibold tracking-tight max-md:flex-1">
          <Logo className="size-6" />
          Toolgate
        </div>
        <CommandMenuButton />
        <Navigation />
        <UserMenu />
      </header>
      <main
        id="content"
        className="min-w-0 flex-1 bg-surface md:has-data-fills-window:flex md:has-data-fills-window:h-view md:has-data-fills-window:flex-col xl:has-data-peek:pr-peek"
      >
        <WritesPausedBanner />
        {children}
      </main>
    </div>
  );
}
