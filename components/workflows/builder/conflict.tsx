import { TextDiff } from "@/components/diff/text-diff";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Toolbar } from "@/components/ui/page";
import { stringifyJson } from "@/server/platform/json";
import { mergeEdits, type Definition } from "./draft";

interface ConflictProps {
  base: Definition;
  /** Absent while a field can't be read. */
  mine: Definition | undefined;
  theirs: Definition;
  onContinue: (from: Definition) => void;
  onOverwrite: () => void;
}

/** Someone changed the workflow under its draft. The draft stays until its author has chosen. */
export function Conflict({ base, mine, theirs, onContinue, onOverwrite }: ConflictProps) {
  const t = useT();
  const merged = mine && mergeEdits(base, mine, theirs);
  const choices = (
    <Toolbar>
      {merged && (
        <Button variant="primary" onClick={() => onContinue(merged)}>
          {t("Merge into my draft")}
        </Button>
      )}
      <Button onClick={onOverwrite}>{t("Overwrite with mine")}</Button>
      <Button variant="caution" onClick={() => onContinue(theirs)}>
        {t("Discard mine")}
      </Button>
    </Toolbar>
  );
  return (
    <div className="flex flex-col gap-2">
      <Notice tone="warning" title={t("This workflow was changed while you were editing it")} action={choices}>
        {mine && !merged
          ? t("Your draft is below, and isn't saved. You both changed the same part, so it can't be merged.")
          : t("Your draft is below, and isn't saved.")}
      </Notice>
      <TextDiff label={t("Their change")} before={stringifyJson(base, 2)} after={stringifyJson(theirs, 2)} />
    </div>
  );
}
