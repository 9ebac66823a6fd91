<!-- The open part of a button's menu or of a context menu. -->
<script lang="ts" module>
  export type MenuItem = {
    /** Identifies the item while the open menu's items change. Defaults to `label`. */
    id?: number;
    label: string;
    run: () => unknown;
    group?: string;
    detail?: string;
    /** A status that follows the label. */
    note?: { text: string; isWarning: boolean };
    keys?: string;
    /** Synonyms of `label`, which the command palette also searches. */
    keywords?: string;
    current?: boolean;
    danger?: boolean;
  };
</script>

<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import { flushSync, tick, type Snippet } from "svelte";
  import { getNavigationIndex } from "./keyboard";

  type Props = {
    label: string;
    items: MenuItem[];
    /** The rectangle beside which the menu opens. It is empty for the position of the pointer. */
    anchor: DOMRect;
    onclose: () => void;
    /** Content above the items. Its `input` receives the focus and all typed text. */
    header?: Snippet;
  };
  const { label, items, anchor, onclose, header }: Props = $props();

  const GAP = 4;
  const MIN_ITEM_HEIGHT = 28;
  /** A long menu renders enough items to fill the window, and more as it scrolls or the focus advances. */
  const pageSize = Math.ceil(innerHeight / MIN_ITEM_HEIGHT);
  let renderedCount = $state(pageSize);

  function handleScroll({ currentTarget: list }: { currentTarget: HTMLElement }) {
    if (list.scrollTop + 2 * list.clientHeight > list.scrollHeight) renderedCount += pageSize;
  }

  function positionMenu(menu: HTMLElement) {
    const [below, above] = [innerHeight - anchor.bottom, anchor.top];
    const opensDownward = below > menu.offsetHeight + GAP || below > above;
    // A context menu may cover its anchor, so it is shifted into the window instead of shortened.
    const availableHeight = anchor.width === 0 ? innerHeight : opensDownward ? below : above;
    menu.style.maxHeight = `${availableHeight - 3 * GAP}px`;
    const top = opensDownward ? anchor.bottom + GAP : anchor.top - GAP - menu.offsetHeight;
    menu.style.top = `${Math.max(GAP, Math.min(top, innerHeight - GAP - menu.offsetHeight))}px`;
    menu.style.left = `${anchor.left < innerWidth / 2 ? anchor.left : anchor.right - menu.offsetWidth}px`;
    void tick().then(() => menu.querySelector<HTMLElement>("input, button")?.focus());
  }

  function handleKeyDown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    if (event.key === "Escape") event.preventDefault();
    if (event.key === "Escape" || event.key === "Tab") return onclose();
    const buttons = [...event.currentTarget.querySelectorAll("button")];
    const index = buttons.findIndex((item) => item === document.activeElement);
    const input = event.currentTarget.querySelector("input");
    if (input && event.target === input) {
      if (event.isComposing || (event.key !== "Enter" && event.key !== "ArrowDown")) return;
      event.preventDefault();
      return event.key === "Enter" ? buttons[0]?.click() : buttons[0]?.focus();
    }
    if (input && (/^(\S|Backspace)$/u.test(event.key) || (event.key === "ArrowUp" && index === 0)))
      return input.focus();
    const matchesTypedKey = (item: HTMLElement) =>
      event.key.length === 1 && item.innerText.toLowerCase().startsWith(event.key);
    const next = getNavigationIndex(event, index, items.length, "column");
    if (next === null)
      return (buttons.slice(index + 1).find(matchesTypedKey) ?? buttons.find(matchesTypedKey))?.focus();
    if (next >= renderedCount) flushSync(() => (renderedCount = next + pageSize));
    event.currentTarget.querySelectorAll("button")[next]?.focus();
  }
</script>

<div class="outside" role="presentation" onclick={onclose} oncontextmenu={onclose}></div>
<div class={["menu", { wide: header }]} role="presentation" onkeydown={handleKeyDown} {@attach positionMenu}>
  {@render header?.()}
  <div class="items" role="menu" aria-label={label} tabindex="-1" onscroll={handleScroll}>
    {#each items.slice(0, renderedCount) as item, index (item.id ?? item.label)}
      {#if item.group !== undefined && item.group !== items[index - 1]?.group}
        <div class="group detail" aria-hidden="true">{item.group}</div>
      {/if}
      <button
        class={["row", { danger: item.danger }]}
        role="menuitem"
        aria-current={item.current}
        onpointermove={(event) => event.currentTarget.focus()}
        onclick={() => {
          const { run } = item;
          onclose();
          run();
        }}
      >
        <span class="grow stack">
          <span class="row">
            <span class="grow clip">{item.label}</span>
            {#if item.note}<span class={["note", { warning: item.note.isWarning }]}>
                {item.note.text}
              </span>{/if}
          </span>
          {#if item.detail}<span class="clip detail">{item.detail}</span>{/if}
        </span>
        {#if item.keys}<kbd data-keys={item.keys}></kbd>{/if}
        {#if item.current}<Check size={14} />{/if}
      </button>
    {/each}
  </div>
</div>

<style>
  .outside {
    position: fixed;
    inset: 0;
    z-index: 500;
  }
  .menu {
    position: fixed;
    z-index: 501;
    display: flex;
    flex-direction: column;
    width: max-content;
    min-width: 200px;
    max-width: 380px;
    padding: 4px;
    border: 1px solid var(--edge);
    border-radius: 8px;
    background: var(--raised);
    box-shadow: var(--shadow);
  }
  .wide {
    width: 480px;
    max-width: none;
  }
  .items {
    overflow-y: auto;
    outline: 0;
  }
  /* Generated content, so that the text of an item is only its label. */
  kbd::before {
    content: attr(data-keys);
  }
  .note {
    color: var(--muted);
    font-size: 12px;
  }
  .warning {
    color: var(--warning);
  }
  .menu button {
    gap: 24px;
    width: 100%;
    padding: 5px 10px;
    border-radius: 5px;
    outline: 0;
  }
  .menu button:focus {
    background: var(--accent-soft);
  }
  .stack {
    gap: 0;
  }
  .group {
    margin-top: 4px;
    padding: 6px 10px 2px;
    border-top: 1px solid var(--line);
    font-weight: 500;
  }
  .group:empty {
    padding: 2px;
  }
  .danger {
    color: var(--error);
  }
</style>
