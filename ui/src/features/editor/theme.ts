import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import {
  Decoration,
  EditorView,
  MatchDecorator,
  ViewPlugin,
  WidgetType,
  type ViewUpdate,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { MASK_PATTERN } from "../../utils/text";

class MaskWidget extends WidgetType {
  toDOM() {
    return Object.assign(document.createElement("span"), {
      className: "cm-mask",
      textContent: "••••••••",
      title: "A hidden secret",
    });
  }
}

const maskDecorator = new MatchDecorator({
  regexp: new RegExp(MASK_PATTERN),
  decoration: Decoration.replace({ widget: new MaskWidget() }),
  maxLength: Infinity,
});

/** Makes each mask atomic for caret movement and deletion. */
export const atomicMasks = ViewPlugin.define(
  (view) => ({
    maskDecorations: maskDecorator.createDeco(view),
    update(update: ViewUpdate) {
      this.maskDecorations = maskDecorator.updateDeco(update, this.maskDecorations);
    },
  }),
  {
    decorations: ({ maskDecorations }) => maskDecorations,
    provide: (plugin) =>
      EditorView.atomicRanges.of((view) => view.plugin(plugin)?.maskDecorations ?? Decoration.none),
  },
);

const buttonStyle = {
  border: "1px solid var(--edge)",
  borderRadius: "5px",
  background: "var(--raised)",
  color: "var(--text)",
};

export const editorTheme = [
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.string, color: "var(--text)" },
      { tag: tags.propertyName, color: "var(--accent)" },
      { tag: [tags.number, tags.atom, tags.bool], color: "var(--warning)" },
      { tag: tags.comment, color: "var(--good)" },
    ]),
  ),
  EditorView.theme({
    "&": { height: "100%", color: "var(--muted)" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { font: "12.5px/1.65 var(--mono)", fontVariantLigatures: "none" },
    ".cm-content": { padding: "12px 0", caretColor: "var(--text)" },
    ".cm-gutters": { paddingLeft: "14px", border: "0", background: "var(--page)", color: "var(--muted)" },
    ".cm-lineNumbers .cm-gutterElement": { paddingRight: "10px" },
    ".cm-activeLine": { background: "none" },
    "&.cm-focused .cm-activeLine": { background: "color-mix(in srgb, var(--accent) 7%, transparent)" },
    ".cm-mask": { padding: "0 3px", borderRadius: "4px", background: "var(--hover)", color: "var(--text)" },
    // CodeMirror's default underlines are data: images, which the content security policy blocks.
    ".cm-lintRange": {
      backgroundImage: "none !important",
      textUnderlineOffset: "4px",
      textDecorationSkipInk: "none",
    },
    ".cm-lintRange-error": {
      textDecorationLine: "underline",
      textDecorationStyle: "wavy",
      textDecorationColor: "var(--error)",
    },
    ".cm-lintRange-warning": {
      textDecorationLine: "underline",
      textDecorationStyle: "wavy",
      textDecorationColor: "var(--warning)",
    },

    ".cm-tooltip": { ...buttonStyle, maxWidth: "460px", overflow: "hidden", boxShadow: "var(--shadow)" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul": { font: "12px var(--mono)" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "4px 8px" },
    ".cm-tooltip-autocomplete ul li[aria-selected]": {
      background: "var(--accent-soft)",
      color: "var(--text)",
    },
    ".cm-completionDetail": { color: "var(--muted)", font: '12px "Inter Variable"' },
    ".cm-diagnostic": { padding: "8px 10px", fontSize: "12px" },
    ".cm-diagnosticAction, .cm-button, .cm-textfield": {
      ...buttonStyle,
      padding: "2px 8px",
      fontSize: "12px",
    },
    ".cm-panels": { borderColor: "var(--line)", background: "var(--panel)", color: "var(--text)" },
  }),
];
