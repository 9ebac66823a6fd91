<script lang="ts" module>
  export type { MenuItem } from "./MenuPopup.svelte";
</script>

<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import { untrack, type Snippet } from "svelte";
  import MenuPopup, { type MenuItem } from "./MenuPopup.svelte";

  type Props = {
    label: string;
    /** An array may change while the menu is open. A function is called when it opens. */
    items: MenuItem[] | (() => MenuItem[]);
    small?: boolean;
    shrinks?: boolean;
    tabindex?: number;
    onopen?: () => void;
    /** Content above the items. Its `input` receives the focus and all typed text. */
    header?: Snippet;
    children?: Snippet;
  };
  const { label, items, small, shrinks, tabindex, onopen, header, children }: Props = $props();

  let button: HTMLElement;
  /** The button's rectangle while the menu is open. */
  let anchor = $state.raw<DOMRect | null>(null);
  const openItems = $derived(!anchor ? null : Array.isArray(items) ? items : untrack(items));

  function toggleMenu() {
    anchor = anchor ? null : button.getBoundingClientRect();
    if (anchor) onopen?.();
  }

  function closeMenu() {
    anchor = null;
    button.focus();
  }
</script>

<button
  bind:this={button}
  class={["button", { small, shrinks }]}
  aria-label={label}
  aria-haspopup="menu"
  aria-expanded={openItems !== null}
  {tabindex}
  onclick={toggleMenu}
>
  {@render children?.()}<ChevronDown size={13} />
</button>
{#if anchor && openItems}
  <MenuPopup {label} items={openItems} {anchor} {header} onclose={closeMenu} />
{/if}

<style>
  .shrinks {
    flex: 0 1 auto;
    min-width: 0;
    max-width: 348px;
  }
</style>
