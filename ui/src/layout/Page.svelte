<script lang="ts">
  import type { Snippet } from "svelte";

  const {
    title,
    summary,
    actions,
    children,
  }: { title: string; summary: string; actions?: Snippet; children: Snippet } = $props();

  /** A shortcut removes the focused element with its view. With the focus here, the keys scroll the page. */
  function claimLostFocus(page: HTMLElement) {
    if (document.activeElement === document.body) page.focus();
  }
</script>

<div class="page grow" tabindex="-1" {@attach claimLostFocus}>
  <div class="column stack">
    <div class="row heading">
      <div class="grow">
        <h1>{title}</h1>
        <p class="muted">{summary}</p>
      </div>
      {@render actions?.()}
    </div>
    {@render children()}
  </div>
</div>

<style>
  .page {
    overflow-y: auto;
    outline: 0;
  }
  .column {
    gap: 12px;
    max-width: 960px;
    min-height: 100%;
    margin: 0 auto;
    padding: 20px 24px 32px;
  }
  .heading {
    margin-bottom: 4px;
  }
</style>
