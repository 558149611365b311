import { compile, type SelectorDefinition } from "html-to-text";

const skip = (...names: string[]) => names.map((selector) => ({ selector, format: "skip" }));

const common: SelectorDefinition[] = [
  ...skip("head", "title", "img", "svg", "template"),
  ...["h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({ selector, options: { uppercase: false } })),
  // Most tables are layout, so cells are only kept apart.
  { selector: "tr", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
  ...["td", "th"].map((selector) => ({ selector, format: "inlineSurround", options: { prefix: "", suffix: " " } })),
];

const converter = (...selectors: SelectorDefinition[]) =>
  compile({ wordwrap: false, limits: { maxInputLength: Infinity }, selectors: [...common, ...selectors] });

const withoutLinks = { selector: "a", options: { ignoreHref: true } };

const converters = {
  /** What a person wrote, with where its links lead. */
  message: converter({ selector: "a", options: { hideLinkHrefIfSameAsText: true } }),
  words: converter(withoutLinks),
  /** A web page without what surrounds its text. */
  page: converter(withoutLinks, ...skip("nav", "footer", "aside", "noscript", "button", "select")),
};

export type HtmlStyle = keyof typeof converters;

/** Answers nothing for markup that is nested deeper than the stack. */
export function convertHtml(html: string, style: HtmlStyle): string | undefined {
  try {
    return converters[style](html).trim();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
