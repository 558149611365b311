import clsx from "clsx";
import { useId, type ComponentProps, type ReactNode } from "react";

interface ChoiceProps extends ComponentProps<"input"> {
  type: "checkbox" | "radio";
  label: ReactNode;
  hint?: string;
  /** Draws a box around it, for a choice that shapes the rest of a form. */
  card?: boolean;
}

export function Choice({ label, hint, card = false, ...props }: ChoiceProps) {
  const id = useId();
  return (
    <label
      className={clsx(
        "flex min-w-0 cursor-pointer gap-2.5",
        card && "rounded-lg border border-border-strong p-3 has-checked:border-accent has-checked:bg-accent-soft",
      )}
    >
      <input
        aria-labelledby={id}
        aria-describedby={hint && `${id}-hint`}
        className="mt-0.5 size-4 shrink-0 accent-accent"
        {...props}
      />
      <span className="min-w-0 wrap-anywhere">
        <span id={id} className={clsx("block", card && "font-medium")}>
          {label}
        </span>
        {hint && (
          <span id={`${id}-hint`} className="block text-xs text-muted">
            {hint}
          </span>
        )}
      </span>
    </label>
  );
}

/** For choices that may be many. */
export function ChoiceList({ children }: { children: ReactNode }) {
  return <div className="flex max-h-52 flex-col gap-2.5 overflow-y-auto rounded-lg border p-3">{children}</div>;
}
