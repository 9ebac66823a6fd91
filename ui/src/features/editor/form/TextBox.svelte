<!--
  Uses a textarea, because an input strips line breaks and clips long values.
  A mirror element behind it sets the height and renders the highlights.
-->
<script lang="ts" module>
  export type TextBoxProps = {
    label: string;
    pointer: string;
    value: string;
    placeholder?: string;
    oninput: (value: string) => void;
    onenter?: () => void;
    onkeydown?: (event: KeyboardEvent) => void;
  };
</script>

<script lang="ts">
  import {
    applySplice,
    expandToMasks,
    computeSplice,
    findMasks,
    MAX_RENDERED_LENGTH,
  } from "../../../utils/text";

  type Props = TextBoxProps & {
    highlights: [number, number][];
    readonly: boolean;
    invalid: boolean;
    describedby: string;
  };
  const {
    label,
    pointer,
    value,
    placeholder,
    oninput,
    onenter,
    onkeydown,
    highlights,
    readonly,
    invalid,
    describedby,
  }: Props = $props();

  let textArea: HTMLTextAreaElement;
  let previousCaretOffset = 0;
  // A textarea normalizes every line ending to LF.
  const displayValue = $derived(value.replace(/\r\n?/g, "\n"));
  const segments = $derived(
    [0, ...highlights.flat()].map((from, index, offsets) => value.slice(from, offsets[index + 1])),
  );

  function handleInput() {
    const edit = expandToMasks(
      displayValue,
      computeSplice(displayValue, textArea.value, textArea.value.length - textArea.selectionEnd),
    );
    const text = applySplice(displayValue, edit);
    if (text !== textArea.value) {
      textArea.value = text;
      textArea.selectionStart = textArea.selectionEnd = edit.from + edit.insert.length;
    }
    oninput(value.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  }

  function handleKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      onenter?.();
    }
    onkeydown?.(event);
  }

  function handlePaste(event: ClipboardEvent) {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    // Strip the trailing line ending of a line copied from a terminal.
    const line = /^([^\r\n]*)[\r\n]+$/.exec(text)?.[1];
    if (text.length > MAX_RENDERED_LENGTH && !readonly) {
      event.preventDefault();
      const edit = { from: textArea.selectionStart, to: textArea.selectionEnd, insert: line ?? text };
      return oninput(applySplice(displayValue, expandToMasks(displayValue, edit)));
    }
    if (line === undefined) return;
    event.preventDefault();
    document.execCommand("insertText", false, line);
  }

  /** If the caret is inside a mask, moves it to the mask's boundary in the direction of movement. */
  function moveCaretOutOfMask() {
    if (document.activeElement !== textArea) return;
    const { selectionStart: start, selectionEnd: end, selectionDirection } = textArea;
    const backward = selectionDirection === "backward";
    let [anchor, focus] = backward ? [end, start] : [start, end];
    const mask = findMasks(textArea.value).find(({ from, to }) => from < focus && focus < to);
    if (mask) {
      focus = previousCaretOffset === mask.to ? mask.from : mask.to;
      if (start === end) anchor = focus;
      textArea.setSelectionRange(
        Math.min(anchor, focus),
        Math.max(anchor, focus),
        focus < anchor ? "backward" : "forward",
      );
    }
    previousCaretOffset = focus;
  }
</script>

<svelte:document onselectionchange={moveCaretOutOfMask} />

<div class="box mono grow">
  <div aria-hidden="true">
    {#each segments as segment, index (index)}{#if index % 2}<mark>
          {segment}
        </mark>{:else}{segment}{/if}{/each}&ZeroWidthSpace;
  </div>
  <textarea
    bind:this={textArea}
    rows="1"
    aria-label={label}
    aria-invalid={invalid}
    aria-describedby={describedby}
    data-pointer={pointer}
    autocomplete="off"
    autocapitalize="off"
    spellcheck="false"
    value={displayValue}
    {placeholder}
    {readonly}
    oninput={handleInput}
    onkeydown={handleKeyDown}
    onpaste={handlePaste}></textarea>
</div>

<style>
  .box {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    max-height: 190px;
    overflow-y: auto;
  }
  .box > * {
    grid-area: 1 / 1;
    padding: 5px 9px;
    white-space: pre-wrap;
    word-break: break-all;
  }
  .box > div,
  mark {
    color: transparent;
    -webkit-user-select: none;
    user-select: none;
  }
  mark {
    border-radius: 3px;
    background: var(--accent-soft);
    box-shadow: 0 0 0 1px var(--accent-soft);
  }
  textarea {
    width: 100%;
    overflow: hidden;
    border: 0;
    outline: 0;
    background: none;
    resize: none;
  }
</style>
