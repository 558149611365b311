import { useT } from "@/components/i18n/use-t";

const widths = ["w-2/3", "w-1/2", "w-3/4", "w-2/5"];

export function Skeleton() {
  const t = useT();
  return (
    <div role="status" aria-label={t("Loading")} className="flex animate-pulse flex-col gap-6 p-4">
      {widths.map((width) => (
        <div key={width} className={`h-4 rounded bg-hover ${width}`} />
      ))}
    </div>
  );
}
