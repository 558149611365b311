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
  if (!host) return "Not verified. Any app can give itself this name.";
  return (
    <>
      <strong className="font-semibold">{host}</strong> publishes this app, and chose its name.
    </>
  );
}
