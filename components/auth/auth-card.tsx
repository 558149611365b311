import clsx from "clsx";
import type { ReactNode } from "react";
import { LanguageSwitch } from "@/components/i18n/language-switch";
import { Logo } from "@/components/ui/logo";

export function AuthCard({
  title,
  description,
  wide = false,
  children,
}: {
  title: ReactNode;
  description: string;
  wide?: boolean;
  children: ReactNode;
}) {
  return (
    <main
      className={clsx(
        "mx-auto flex min-h-view flex-col justify-center px-4",
        wide ? "max-w-xl py-8" : "max-w-sm pt-10 pb-24",
      )}
    >
      <Logo className="mx-auto size-10" />
      <h1 className="mt-4 text-center text-xl font-semibold tracking-tight wrap-anywhere">{title}</h1>
      <p className="mt-1 text-center text-balance text-muted">{description}</p>
      <div className="mt-6 rounded-xl border bg-surface p-5">{children}</div>
      <LanguageSwitch />
    </main>
  );
}
