import type { ReactNode } from "react";
import { Logo } from "@/components/ui/logo";

export function AuthCard({
  title,
  description,
  children,
}: {
  title: string;
  description: string;
  children: ReactNode;
}) {
  return (
    <main className="mx-auto flex min-h-view max-w-sm flex-col justify-center px-4 pt-10 pb-24">
      <Logo className="mx-auto size-10" />
      <h1 className="mt-4 text-center text-xl font-semibold tracking-tight">{title}</h1>
      <p className="mt-1 text-center text-balance text-muted">{description}</p>
      <div className="mt-6 rounded-xl border bg-surface p-5">{children}</div>
    </main>
  );
}
