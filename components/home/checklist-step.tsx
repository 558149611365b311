import clsx from "clsx";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";

interface ChecklistStepProps {
  number: number;
  title: string;
  description: string;
  state: "done" | "current" | "later";
  children?: ReactNode;
}

const markers = {
  done: "bg-success-soft text-success",
  current: "bg-accent text-on-accent",
  later: "border border-border-strong text-muted",
};

export function ChecklistStep({ number, title, description, state, children }: ChecklistStepProps) {
  const t = useT();
  return (
    <li aria-current={state === "current" ? "step" : undefined} className="group flex gap-3 sm:gap-4">
      <div className="flex flex-col items-center">
        <span
          className={clsx("grid size-6 shrink-0 place-items-center rounded-full text-xs font-semibold", markers[state])}
        >
          {state === "done" ? <Check role="img" aria-label={t("Done")} className="size-3.5" /> : number}
        </span>
        <span className="my-1.5 flex-1 border-l group-last:hidden" />
      </div>
      <div className="min-w-0 flex-1 pb-7 group-last:pb-0">
        <h2 className={clsx("text-base leading-6 font-semibold", state === "later" && "text-muted")}>{title}</h2>
        <p className="text-muted">{description}</p>
        {children && <div className="mt-3 flex flex-col gap-3 *:[button]:self-start">{children}</div>}
      </div>
    </li>
  );
}
