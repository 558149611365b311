import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import Link from "next/link";
import type { ComponentProps } from "react";
import { Tooltip } from "./tooltip";

const variants = {
  primary: "bg-accent text-on-accent hover:bg-accent-hover",
  secondary: "border border-border-strong bg-surface hover:bg-subtle",
  ghost: "text-muted hover:bg-hover hover:text-text",
  danger: "bg-danger-solid text-on-accent hover:brightness-90",
  caution: "border border-border-strong bg-surface text-danger hover:bg-danger-soft",
};

const base = "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap";

interface Look {
  variant?: keyof typeof variants;
  icon?: LucideIcon;
}

interface ButtonProps extends Look, Omit<ComponentProps<"button">, "disabled"> {
  pending?: boolean;
  /** The only way to disable a button: it stays focusable and says why. */
  disabledReason?: string;
}

export function Button({
  variant = "secondary",
  icon: Icon,
  pending = false,
  disabledReason,
  className,
  children,
  onClick,
  ...props
}: ButtonProps) {
  const inactive = pending || disabledReason !== undefined;
  const button = (
    <button
      type="button"
      aria-disabled={inactive || undefined}
      onClick={inactive ? (event) => event.preventDefault() : onClick}
      className={clsx(
        base,
        variants[variant],
        "h-8 px-3 aria-disabled:cursor-default aria-disabled:opacity-60",
        className,
      )}
      {...props}
    >
      {pending ? <LoaderCircle className="size-3.5 animate-spin" /> : Icon && <Icon className="size-3.5" />}
      {children}
    </button>
  );
  return disabledReason ? <Tooltip text={disabledReason}>{button}</Tooltip> : button;
}

export function ButtonLink({
  variant = "secondary",
  icon: Icon,
  className,
  children,
  ...props
}: Look & ComponentProps<typeof Link>) {
  return (
    <Link className={clsx(base, variants[variant], "h-8 px-3", className)} {...props}>
      {Icon && <Icon className="size-3.5" />}
      {children}
    </Link>
  );
}

interface IconButtonProps extends ComponentProps<"button"> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ icon: Icon, label, className, ...props }: IconButtonProps) {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={clsx(base, variants.ghost, "size-7 aria-disabled:cursor-default aria-disabled:opacity-40", className)}
      {...props}
    >
      <Icon className="size-4" />
    </button>
  );
}
