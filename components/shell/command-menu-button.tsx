"use client";

import { Search } from "lucide-react";
import { useEffect, useState, useSyncExternalStore } from "react";
import { useT } from "@/components/i18n/use-t";
import { Kbd } from "@/components/ui/kbd";
import { CommandMenu } from "./command-menu";

const neverChanges = () => () => undefined;

export function CommandMenuButton() {
  const t = useT();
  const [isOpen, setOpen] = useState(false);
  const isApple = useSyncExternalStore(
    neverChanges,
    () => /Mac|iPhone|iPad/.test(navigator.userAgent),
    () => false,
  );

  useEffect(() => {
    function toggleOnShortcut(event: KeyboardEvent) {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setOpen((wasOpen) => !wasOpen);
    }
    document.addEventListener("keydown", toggleOnShortcut);
    return () => document.removeEventListener("keydown", toggleOnShortcut);
  }, []);

  return (
    <>
      <button
        type="button"
        aria-keyshortcuts="Control+K Meta+K"
        onClick={() => setOpen(true)}
        className="flex h-8 items-center gap-2.5 rounded-md border bg-surface px-2.25 text-muted hover:text-text md:mb-1 md:pr-1.5"
      >
        <Search className="size-4" />
        <span className="flex-1 text-left">{t("Search")}</span>
        <span aria-hidden className="max-md:hidden">
          <Kbd>{isApple ? "⌘K" : "Ctrl K"}</Kbd>
        </span>
      </button>
      {isOpen && <CommandMenu onClose={() => setOpen(false)} />}
    </>
  );
}
