<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import { flushSync, untrack } from "svelte";
  import Overlay from "../../components/dialogs/Overlay.svelte";
  import type { DialogProps } from "../../state/dialogs.svelte";
  import { createMatcher } from "../../utils/lists";
  import { pages, parts, type ManualPage } from "./manual";
  import Markdown from "./Markdown.svelte";
  import ShortcutList from "./ShortcutList.svelte";

  const { showsShortcuts, closeDialog }: { showsShortcuts: boolean } & DialogProps<never> = $props();
  let overlay: Overlay;
  let article: HTMLElement;
  let query = $state("");
  /** `undefined` displays the keyboard shortcuts. */
  let currentPage = $state.raw(untrack(() => showsShortcuts) ? undefined : pages[0]);

  const matchesQuery = $derived(createMatcher(query));
  // A match in the title ranks first, then one in a heading, then one in the text.
  const matchingPages = $derived([
    ...new Set(
      (["title", "headings", "text"] as const).flatMap((part) =>
        pages.filter((page) => matchesQuery(page[part])),
      ),
    ),
  ]);

  /** Scrolls to the heading `anchor`, or else to the first heading or other block that matches the query. */
  function showPage(page: ManualPage | undefined, anchor?: string) {
    flushSync(() => (currentPage = page));
    const blocks = ["[data-anchor]", "p, li, tr, pre"].flatMap((selector) => [
      ...article.querySelectorAll<HTMLElement>(selector),
    ]);
    const target = blocks.find((block) =>
      anchor === undefined
        ? query.trim() && matchesQuery(block.textContent)
        : block.dataset.anchor === anchor,
    );
    if (target) target.scrollIntoView();
    else article.scrollTop = 0;
  }

  function followLink(page: ManualPage, anchor?: string) {
    showPage(page, anchor);
    article.focus();
  }

  function handleSearchKeyDown({ key, isComposing }: KeyboardEvent) {
    if (key === "Enter" && !isComposing && matchingPages[0]) followLink(matchingPages[0]);
  }
</script>

{#snippet pageButton(title: string, page?: ManualPage)}
  <button aria-current={page === currentPage ? "page" : undefined} onclick={() => showPage(page)}>
    {title}
  </button>
{/snippet}

<Overlay label="Help" variant="page" onclose={() => closeDialog(null)} bind:this={overlay}>
  <div class="help">
    <nav class="stack" aria-label="Help pages">
      <input
        class="input"
        aria-label="Search the manual"
        placeholder="Search the manual"
        autocomplete="off"
        spellcheck="false"
        bind:value={query}
        onkeydown={handleSearchKeyDown}
      />
      <div class="pages">
        {#if matchesQuery("Keyboard shortcuts keys")}{@render pageButton("Keyboard shortcuts")}{/if}
        {#each matchingPages as page (page.path)}
          {const part = $derived(parts.find((part) => part.pages[0] === page))}
          {#if part && !query.trim()}<h2 class="muted">{part.title}</h2>{/if}
          {@render pageButton(page.title, page)}
        {:else}
          <p class="muted" role="status">No page matches.</p>
        {/each}
      </div>
    </nav>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrollable region must be focusable) -->
    <article
      class="grow"
      aria-label={currentPage?.title ?? "Keyboard shortcuts"}
      tabindex="0"
      bind:this={article}
    >
      {#if currentPage}<Markdown page={currentPage} onnavigate={followLink} />{:else}<ShortcutList />{/if}
    </article>
    <button class="icon-button" aria-label="Close" onclick={() => overlay.closeOverlay()}>
      <X size={14} />
    </button>
  </div>
</Overlay>

<style>
  .help {
    display: flex;
    height: 100%;
  }
  nav {
    flex: none;
    width: 208px;
    border-right: 1px solid var(--line);
    background: var(--panel);
  }
  input {
    flex: none;
    margin: 10px 10px 0;
  }
  .pages {
    padding: 2px 8px 8px;
    overflow-y: auto;
  }
  .pages > * {
    display: block;
    width: 100%;
    padding: 5px 10px;
    border-radius: 6px;
    outline-offset: -2px;
  }
  h2 {
    margin-top: 10px;
    font-size: 11px;
    font-weight: 600;
  }
  .pages > button:hover {
    background: var(--hover);
  }
  .pages > button[aria-current] {
    background: var(--accent-soft);
    font-weight: 500;
  }
  article {
    padding: 18px 40px 32px 28px;
    overflow-y: auto;
    outline-offset: -2px;
    scroll-padding-top: 16px;
  }
  .icon-button {
    position: absolute;
    top: 10px;
    right: 14px;
  }
</style>
