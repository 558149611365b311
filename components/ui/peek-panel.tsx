import { ChevronDown, ChevronUp, Maximize2, X } from "lucide-react";
import type { ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { ButtonLink, IconButton } from "./button";

interface PeekPanelProps {
  label: string;
  title: ReactNode;
  /** The row's full page. */
  href?: string;
  onNext?: () => void;
  onPrevious?: () => void;
  onClose: () => void;
  children: ReactNode;
}

// Otherwise the keyboard would have to pass every remaining row to get here.
function takeFocus(panel: HTMLElement | null): void {
  panel?.focus();
}

export function PeekPanel({ label, title, href, onNext, onPrevious, onClose, children }: PeekPanelProps) {
  const t = useT();
  return (
    // The shell looks for `data-peek`, and makes room on a wide screen.
    <section
      data-peek
      ref={takeFocus}
      tabIndex={-1}
      aria-label={label}
      className="fixed top-banner bottom-0 right-0 z-30 flex w-full flex-col border-l bg-surface shadow-overlay outline-none sm:w-peek xl:shadow-none"
    >
      <div className="flex h-12 shrink-0 items-center gap-1 border-b pr-2 pl-4">
        <h2 className="min-w-0 flex-1 truncate font-semibold">{title}</h2>
        {href && (
          <ButtonLink href={href} prefetch={false} variant="ghost" icon={Maximize2}>
            {t("Open")}
          </ButtonLink>
        )}
        <IconButton icon={ChevronUp} label={t("Previous row (K)")} aria-disabled={!onPrevious} onClick={onPrevious} />
        <IconButton icon={ChevronDown} label={t("Next row (J)")} aria-disabled={!onNext} onClick={onNext} />
        <IconButton icon={X} label={t("Close (Esc)")} onClick={onClose} />
      </div>
      <div className="relative flex-1 overflow-y-auto overscroll-contain p-4">
        <div className="flex flex-col gap-5">{children}</div>
      </div>
    </section>
  );
}

export function PeekSection({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="flex flex-col gap-2.5 border-t pt-4">
      <h3 className="font-semibold">{title}</h3>
      {children}
    </div>
  );
}
