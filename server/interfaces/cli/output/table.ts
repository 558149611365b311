import { printable } from "./print";

const gap = "  ";
const narrowestColumn = 20;

const wideCharacter =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\u{20000}-\u{3fffd}\p{Emoji_Presentation}]/u;

const widthOfCharacter = (character: string) =>
  /[\p{Mn}\p{Me}\p{Cf}]/u.test(character) ? 0 : wideCharacter.test(character) ? 2 : 1;

/** In a terminal's columns. */
export function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  return Array.from(text, widthOfCharacter).reduce<number>((sum, width) => sum + width, 0);
}

function cutTo(text: string, width: number): string {
  let kept = "";
  let room = width - 1;
  for (const character of text) {
    if ((room -= widthOfCharacter(character)) < 0) break;
    kept += character;
  }
  return `${kept}…`;
}

export const oneLine = (text: string) => printable(text.replace(/\s+/g, (run) => (/[\r\n\t]/.test(run) ? " " : run)));

export const padded = (text: string, width: number) => text + " ".repeat(Math.max(0, width - widthOf(text)));

export interface Column {
  heading: string;
  cells: string[];
  /** People copy it, so a part is of no use. */
  isNeverCut?: boolean;
}

export interface Table {
  lines: string[];
  /** The headings of the columns that did not fit. */
  leftOut: string[];
  isCut: boolean;
}

/** Earlier columns have the first claim to the width. */
export function layOutTable(given: Column[], maxWidth: number): Table {
  const columns = given.map(({ heading, cells, isNeverCut }) => {
    const texts = [heading.toUpperCase(), ...cells].map(oneLine);
    const wanted = texts.reduce((widest, text) => Math.max(widest, widthOf(text)), 0);
    const width = isNeverCut ? wanted : Math.min(wanted, Math.max(narrowestColumn, heading.length));
    return { heading, texts, wanted, width };
  });
  let room = maxWidth + gap.length;
  const shown = columns.filter(({ width }, at) => {
    const fits = at === 0 || width + gap.length <= room;
    if (fits) room -= width + gap.length;
    return fits;
  });
  const cramped = shown.filter(({ width, wanted }) => width < wanted).sort((a, b) => a.wanted - b.wanted);
  for (const [at, column] of cramped.entries()) {
    const more = Math.min(column.wanted - column.width, Math.max(0, Math.floor(room / (cramped.length - at))));
    column.width += more;
    room -= more;
  }
  const lines = (shown[0]?.texts ?? []).map((_, row) =>
    shown
      .map(({ texts: { [row]: text = "" }, width }) => padded(widthOf(text) > width ? cutTo(text, width) : text, width))
      .join(gap)
      .trimEnd(),
  );
  const leftOut = columns.filter((column) => !shown.includes(column)).map(({ heading }) => heading);
  return { lines, leftOut, isCut: shown.some(({ width, wanted }) => width < wanted) };
}
