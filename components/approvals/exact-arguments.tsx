import { useT } from "@/components/i18n/use-t";
import { Notice } from "@/components/ui/notice";
import { hasInvisibleCharacters, VisibleText } from "@/components/ui/visible-text";
import { stringifyJson } from "@/server/platform/json";

/** Whole, and above the buttons, so that nothing is agreed to from behind a scroll bar. */
export function ExactArguments({ value }: { value: unknown }) {
  const t = useT();
  const text = stringifyJson(value, 2);
  return (
    <>
      {hasInvisibleCharacters(text) && (
        <Notice tone="warning">{t("They hold invisible characters, which are marked below.")}</Notice>
      )}
      <pre className="rounded-lg border bg-subtle px-3 py-2.5 text-xs leading-5 wrap-anywhere whitespace-pre-wrap">
        <VisibleText text={text} />
      </pre>
    </>
  );
}
