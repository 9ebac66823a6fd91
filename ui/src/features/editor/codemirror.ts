import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, StreamLanguage } from "@codemirror/language";
import { json } from "@codemirror/legacy-modes/mode/javascript";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, Transaction } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { DraftFinding } from "../../bindings/DraftFinding";
import { computeSplice } from "../../utils/text";
import { getCompletions } from "./completion";
import { applyFix, formatFixLabel } from "./fixes";
import { atomicMasks, editorTheme } from "./theme";

/** A CodeMirror editor for the draft text. Offsets are UTF-16 code units of that text; CRLF counts as two. */
export class CodeEditor {
  #view: EditorView;
  #text: string;
  #crlf: boolean;

  constructor(parent: HTMLElement, label: string, text: string, ontype: (text: string) => void) {
    this.#text = text;
    this.#crlf = text.includes("\r\n") && !/(^|[^\r])\n/.test(text);
    const extensions = [
      // With mixed line endings, each CR remains a document character, so that all are preserved.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replaceAll("\r\n", "\n")),
      EditorView.cspNonce.of(document.getElementById("first-style")?.nonce ?? ""),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.lineWrapping,
      EditorView.updateListener.of((update) => {
        if (
          !update.docChanged ||
          update.transactions.every((transaction) => transaction.annotation(Transaction.remote))
        )
          return;
        ontype((this.#text = update.state.doc.sliceString(0, undefined, this.#crlf ? "\r\n" : "\n")));
      }),
      StreamLanguage.define({ ...json, tokenTable: { property: tags.propertyName } }),
      indentUnit.of(/^(\t| +)/m.exec(text)?.[0] ?? "  "),
      [lineNumbers(), highlightActiveLine(), highlightSpecialChars(), history(), search({ top: true })],
      [
        indentOnInput(),
        bracketMatching(),
        closeBrackets(),
        autocompletion({ override: [getCompletions], icons: false }),
      ],
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      atomicMasks,
      editorTheme,
    ];
    this.#view = new EditorView({ parent, doc: this.#normalizeLineEndings(text), extensions });
  }

  setText(text: string) {
    if (text === this.#text) return;
    const changes = computeSplice(this.#normalizeLineEndings(this.#text), this.#normalizeLineEndings(text));
    this.#text = text;
    this.#view.dispatch({
      changes,
      annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
    });
  }

  setFindings(findings: DraftFinding[]) {
    const toPosition = this.#createOffsetMapper();
    const diagnostics = findings.map((finding) => ({
      from: toPosition(finding.from),
      to: toPosition(finding.to),
      severity: finding.severity,
      message: finding.message.replaceAll("`", ""),
      actions: finding.fix
        ? [{ name: formatFixLabel(finding.fix), apply: () => void applyFix(finding) }]
        : [],
    }));
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  goToOffset(offset: number) {
    this.#moveCaret(this.#createOffsetMapper()(offset));
  }

  goToLine(line: number) {
    const { doc } = this.#view.state;
    this.#moveCaret(doc.line(Math.max(1, Math.min(line, doc.lines))).from);
  }

  destroy() {
    this.#view.destroy();
  }

  #moveCaret(anchor: number) {
    this.#view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "center" }),
    });
    this.#view.focus();
  }

  #normalizeLineEndings(text: string) {
    return this.#crlf ? text.replaceAll("\r\n", "\n") : text;
  }

  /** Returns a function that converts an offset in the draft text to an editor position. */
  #createOffsetMapper() {
    const { doc } = this.#view.state;
    return (offset: number) => {
      let [low, high] = [1, this.#crlf ? doc.lines : 1];
      while (low < high) {
        const middle = Math.ceil((low + high) / 2);
        if (doc.line(middle).from + middle - 1 <= offset) low = middle;
        else high = middle - 1;
      }
      return Math.min(offset - (low - 1), doc.length);
    };
  }
}
