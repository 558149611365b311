import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";

// What a model reads and a person doesn't see. Spaces, tabs and line ends are left as they are.
const invisibleRun = /((?:(?![ \t\n]|\r\n)[\p{Cc}\p{Cf}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])+)/u;
const [firstTag, lastTag, tagOffset] = [0xe0020, 0xe007e, 0xe0000];

// Ordinary prose has these: a space that doesn't break, and the mark that makes a sign an emoji.
const everydayUses = /\u00a0|(?<=\p{Extended_Pictographic})\ufe0f/gu;

/** Whether a warning is due. */
export const hasInvisibleCharacters = (text: string) => invisibleRun.test(text.replace(everydayUses, ""));

/** Unicode's tag characters mirror ASCII, so a run of them is a sentence. */
function spellOut(t: Translate, run: string): string {
  const codes = Array.from(run, (character) => character.codePointAt(0) ?? 0);
  const isTag = (code: number) => code >= firstTag && code <= lastTag;
  const hidden = codes.filter(isTag).map((code) => String.fromCodePoint(code - tagOffset));
  const others = codes.filter((code) => !isTag(code));
  const names = others.map((code) => `U+${code.toString(16).toUpperCase().padStart(4, "0")}`);
  return [...names, ...(hidden.length > 0 ? [t("hidden text: {text}", { text: hidden.join("") })] : [])].join(" ");
}

/** An upstream's text, with each invisible character named in its place. */
export function VisibleText({ text }: { text: string }) {
  const t = useT();
  return text.split(invisibleRun).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <mark
        key={index}
        className="mx-px rounded-xs bg-warning-soft px-1 font-mono text-xs text-warning ring ring-warning"
      >
        {spellOut(t, part)}
      </mark>
    ),
  );
}
