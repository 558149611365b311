import clsx from "clsx";
import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Prose } from "./prose";

const tones = {
  info: { icon: Info, surface: "bg-accent-soft", ink: "text-accent-text" },
  warning: { icon: TriangleAlert, surface: "bg-warning-soft", ink: "text-warning" },
  danger: { icon: CircleAlert, surface: "bg-danger-soft", ink: "text-danger" },
};

interface NoticeProps {
  tone: keyof typeof tones;
  title?: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone, title, action, children }: NoticeProps) {
  const { icon: Icon, surface, ink } = tones[tone];
  return (
    <div role={tone === "danger" ? "alert" : "status"} className={clsx("flex gap-2.5 rounded-lg p-3", surface)}>
      <Icon className={clsx("mt-0.5 size-4 shrink-0", ink)} />
      <div className="min-w-0 flex-1 wrap-anywhere">
        {title && <p className={clsx("font-medium", ink)}>{title}</p>}
        {typeof children === "string" ? <Prose text={children} /> : children}
        {action && <div className="mt-2">{action}</div>}
      </div>
    </div>
  );
}
