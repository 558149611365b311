import { ChevronRight } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";

interface PageProps {
  title: string;
  description?: ReactNode;
  parent?: { href: string; label: string };
  badges?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, description, parent, badges, actions, children }: PageProps) {
  return (
    <div className="mx-auto flex w-full max-w-6xl flex-col gap-4 px-4 py-5 md:px-8 md:py-7">
      <div className="mb-1 flex flex-wrap items-start justify-between gap-x-4 gap-y-3">
        <div className="min-w-0 flex-1 basis-64">
          <div className="flex min-h-8 flex-wrap items-center gap-x-2">
            {parent && (
              <>
                <Link
                  href={parent.href}
                  className="rounded text-lg tracking-tight wrap-anywhere text-muted hover:text-text"
                >
                  {parent.label}
                </Link>
                <ChevronRight className="size-4 text-muted" />
              </>
            )}
            <h1 className="text-lg font-semibold tracking-tight wrap-anywhere">{title}</h1>
            {badges}
          </div>
          {description && <p className="wrap-anywhere text-muted">{description}</p>}
        </div>
        {actions && <div className="flex flex-wrap gap-2">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

export function Section({ title, action, children }: { title: string; action?: ReactNode; children: ReactNode }) {
  return (
    <section className="flex flex-col gap-2">
      <div className="flex min-h-8 items-center justify-between gap-4">
        <h2 className="text-base font-semibold">{title}</h2>
        {action}
      </div>
      {children}
    </section>
  );
}

/** The row of filters above a table. */
export function Toolbar({ children }: { children: ReactNode }) {
  return <div className="flex flex-wrap items-center gap-2">{children}</div>;
}
