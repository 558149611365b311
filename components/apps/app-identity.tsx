import { useT } from "@/components/i18n/use-t";
import { VisibleText } from "@/components/ui/visible-text";

/** An app chooses its own name, which must neither hide characters nor reorder the text around it. */
export function AppName({ name }: { name: string }) {
  return (
    <bdi>
      <VisibleText text={name} />
    </bdi>
  );
}

/** `host` is where the app's metadata document lives. */
export function Publisher({ host }: { host: string | null }) {
  const t = useT();
  if (!host) return t("Not verified. Any app can give itself this name.");
  return t.rich("{host} publishes this app, and chose its name.", {
    host: <strong className="font-semibold">{host}</strong>,
  });
}
