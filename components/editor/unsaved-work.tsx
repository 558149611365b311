"use client";

import { useRouter } from "next/navigation";
import { useEffect, useState } from "react";
import { useT } from "@/components/i18n/use-t";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";

type Ask = (leave: () => void) => void;

/** One for each guard on the page. The first asks for all. */
const guards = new Set<Ask>();
/** Set by the answer "leave", so that no other road asks again. */
let isLeaving = false;

/** For code that leaves the page without a link. */
export function whenSafeToLeave(leave: () => void): void {
  const [ask] = guards;
  if (ask) ask(leave);
  else leave();
}

const isAnotherPage = (url: URL) => url.origin === location.origin && url.pathname !== location.pathname;

/** The page of this site that a click would open in this tab. */
function pageOpenedBy(click: MouseEvent): string | undefined {
  const link = click.target instanceof Element ? click.target.closest("a[href]") : null;
  if (!(link instanceof HTMLAnchorElement) || link.target === "_blank" || link.hasAttribute("download")) return;
  if (click.ctrlKey || click.metaKey || click.shiftKey || click.altKey) return;
  return isAnotherPage(new URL(link.href)) ? link.href : undefined;
}

interface UnsavedWorkGuardProps {
  /** What would be lost. */
  consequence?: string;
  onDiscard?: () => void;
}

/** Rendered while there is unsaved work, it asks before a reload, a closed tab, a link or Back throws that away. */
export function UnsavedWorkGuard({ consequence, onDiscard }: UnsavedWorkGuardProps) {
  const t = useT();
  const router = useRouter();
  const [asked, setAsked] = useState<{ leave: () => void }>();

  useEffect(() => {
    const ask: Ask = (leave) => setAsked({ leave });
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    function hold(event: Event, leave: () => void) {
      if (isLeaving) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      ask(leave);
    }
    function onClick(event: MouseEvent) {
      const href = pageOpenedBy(event);
      if (href) hold(event, () => router.push(href));
    }
    function onNavigate(event: NavigateEvent) {
      const { navigationType, cancelable, destination } = event;
      if (navigationType !== "traverse" || !cancelable || !isAnotherPage(new URL(destination.url))) return;
      hold(event, () => navigation.traverseTo(destination.key));
    }
    isLeaving = false;
    guards.add(ask);
    addEventListener("beforeunload", (event) => isLeaving || event.preventDefault(), options);
    addEventListener("click", onClick, options);
    // Whoever types has stayed after all.
    addEventListener("keydown", () => (isLeaving = false), options);
    if ("navigation" in window) navigation.addEventListener("navigate", onNavigate, options);
    return () => {
      guards.delete(ask);
      listening.abort();
    };
  }, [router]);

  if (!asked) return null;
  return (
    <ConfirmDialog
      title={t("Leave without saving?")}
      consequence={consequence ?? t("Your changes will be lost.")}
      confirmLabel={t("Discard and leave")}
      pending={false}
      onClose={() => setAsked(undefined)}
      onConfirm={() => {
        isLeaving = true;
        setAsked(undefined);
        onDiscard?.();
        asked.leave();
      }}
    />
  );
}
