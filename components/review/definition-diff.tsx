import { TextDiff } from "@/components/diff/text-diff";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Disclosure } from "@/components/ui/disclosure";
import { hasInvisibleCharacters } from "@/components/ui/visible-text";
import { definitionTexts, type Definition } from "./definition-texts";

const partLabels = {
  description: msg("Description"),
  effect: msg("Effect"),
  deprecation: msg("Deprecation"),
  inputSchema: msg("Input schema"),
  route: msg("Route"),
  outputSchema: msg("Output schema"),
  tags: msg("Tags"),
  version: msg("Version"),
};

interface DefinitionDiffProps {
  before: Partial<Definition> | null;
  after: Partial<Definition> | null;
}

export function DefinitionDiff({ before, after }: DefinitionDiffProps) {
  const t = useT();
  const [old, current] = [definitionTexts(before ?? {}), definitionTexts(after ?? {})];
  const isEdit = before !== null && after !== null;
  // For a whole tool, the badge beside its name says the effect.
  const parts = (Object.keys(old) as (keyof typeof old)[]).filter(
    (part) => old[part] !== current[part] && (isEdit || part !== "effect"),
  );
  if (parts.length === 0) return <p className="text-muted">{t("Its description and schema are the same.")}</p>;
  return parts.map((part) => (
    <Disclosure
      key={`${part} ${isEdit}`}
      summary={t(partLabels[part])}
      initiallyOpen={isEdit || part === "description" || hasInvisibleCharacters(current[part])}
    >
      <TextDiff label={t(partLabels[part])} before={old[part]} after={current[part]} />
    </Disclosure>
  ));
}
