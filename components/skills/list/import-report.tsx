import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import type { ImportOutcome } from "./use-import";

const reasons = { system_file: msg("System file"), outside_skill: msg("Not in a skill") };

export function ImportReport({ outcome, onSkipInvalid }: { outcome: ImportOutcome; onSkipInvalid: () => void }) {
  const t = useT();
  const { name } = outcome.upload;
  if ("failure" in outcome) {
    const { validSkills } = outcome;
    const skip = validSkills ? (
      <Button onClick={onSkipInvalid}>
        {t("Import {count, plural, one {# valid skill} other {# valid skills}}", { count: validSkills })}
      </Button>
    ) : null;
    return (
      <Notice tone="danger" title={t("Nothing was imported from {name}", { name })} action={skip}>
        {outcome.failure}
      </Notice>
    );
  }
  const { answer } = outcome;
  const skills = "skills" in answer ? answer.skills : [answer];
  const unlisted = answer.ignored_count - answer.ignored.length;
  return (
    <div className="flex flex-col gap-2">
      <p role="status" className="font-medium wrap-anywhere">
        {t("Imported {count, plural, one {# skill} other {# skills}} from {name}", { count: skills.length, name })}
      </p>
      <ul className="divide-y rounded-lg border">
        {skills.map((skill) => (
          <li key={skill.skill_id} className="flex h-9 items-center justify-between gap-3 px-3">
            <TextLink href={`/skills/${skill.skill_id}`} className="truncate">
              {skill.name}
            </TextLink>
            <span className="shrink-0 text-muted">
              {t("{count, plural, one {# file} other {# files}}", { count: skill.file_count })}
            </span>
          </li>
        ))}
      </ul>
      {answer.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      {answer.ignored_count > 0 && (
        <Disclosure
          summary={t("{count, plural, one {# file} other {# files}} left out", { count: answer.ignored_count })}
        >
          <ul className="text-xs">
            {answer.ignored.map(({ path, reason }, index) => (
              <li key={index} className="flex justify-between gap-3 py-0.5">
                <span className="font-mono wrap-anywhere">{path}</span>
                <span className="shrink-0 text-muted">{t(reasons[reason])}</span>
              </li>
            ))}
            {unlisted > 0 && (
              <li className="py-0.5 text-muted">{t("and {count, number} more", { count: unlisted })}</li>
            )}
          </ul>
        </Disclosure>
      )}
    </div>
  );
}
