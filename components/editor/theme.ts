import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const tint = (token: string, percent: number) => `color-mix(in srgb, var(--${token}) ${percent}%, transparent)`;

const control = {
  border: "1px solid var(--border-strong)",
  borderRadius: "6px",
  background: "var(--surface)",
  fontSize: "12px",
};

const chrome = EditorView.theme({
  "&": { height: "100%", backgroundColor: "var(--surface)", color: "var(--text)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "inherit", lineHeight: "20px" },
  ".cm-content": { padding: "12px 0" },
  ".cm-line": { padding: "0 16px 0 8px" },
  ".cm-cursor, .cm-dropCursor": { borderLeft: "2px solid var(--accent-text)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-gutters": { backgroundColor: "var(--surface)", color: "var(--muted)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "48px", padding: "0 8px" },
  ".cm-activeLine, .cm-activeLineGutter": { backgroundColor: "transparent" },
  "&.cm-focused .cm-activeLine, &.cm-focused .cm-activeLineGutter": { backgroundColor: tint("text", 4) },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
    background: tint("accent", 22),
  },
  ".cm-selectionMatch, &.cm-focused .cm-matchingBracket": { backgroundColor: tint("accent", 14) },
  ".cm-searchMatch": { backgroundColor: "var(--warning-soft)", outline: "1px solid var(--border-strong)" },
  ".cm-searchMatch-selected": { outlineColor: "var(--warning)" },
  ".cm-specialChar": { color: "var(--danger)" },
  ".cm-panels, .cm-tooltip": {
    backgroundColor: "var(--subtle)",
    borderColor: "var(--border)",
    color: "var(--text)",
    fontFamily: "var(--default-font-family)",
  },
  ".cm-panels": { zIndex: "1" },
  ".cm-textfield, .cm-button, .cm-button:active": control,
  ".cm-panel.cm-search label": { fontSize: "12px" },
});

const syntax = HighlightStyle.define([
  { tag: [tags.keyword, tags.tagName, tags.link, tags.url], color: "var(--accent-text)" },
  { tag: [tags.definition(tags.propertyName), tags.attributeName], color: "var(--accent-text)" },
  { tag: [tags.string, tags.regexp, tags.monospace], color: "var(--success)" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.typeName, tags.className], color: "var(--warning)" },
  { tag: [tags.comment, tags.meta, tags.processingInstruction, tags.contentSeparator], color: "var(--muted)" },
  { tag: [tags.heading, tags.strong, tags.function(tags.definition(tags.variableName))], fontWeight: "700" },
  { tag: tags.emphasis, fontStyle: "italic" },
  { tag: tags.strikethrough, textDecoration: "line-through" },
  { tag: tags.invalid, color: "var(--danger)" },
]);

/** Every color is one of the dashboard's tokens, so it serves light and dark alike. */
export const theme = [chrome, syntaxHighlighting(syntax)];
