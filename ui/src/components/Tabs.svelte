<script lang="ts" generics="Id extends string">
  import type { Snippet } from "svelte";
  import { getNavigationIndex } from "./keyboard";

  type Props = {
    label: string;
    tabs: { id: Id; label: string }[];
    current: Id | null;
    onselect: (id: Id) => unknown;
    tools?: Snippet;
    children: Snippet;
  };
  const { label, tabs, current, onselect, tools, children }: Props = $props();
  const uid = $props.id();

  function handleKeyDown(event: KeyboardEvent, index: number) {
    const tab = tabs[getNavigationIndex(event, index, tabs.length, "row") ?? -1];
    if (!tab) return;
    document.getElementById(`${uid}-${tab.id}`)?.focus();
    onselect(tab.id);
  }
</script>

<div class="bar row">
  <div class="row grow" role="tablist" aria-label={label}>
    {#each tabs as tab, index (tab.id)}
      <button
        id="{uid}-{tab.id}"
        role="tab"
        aria-selected={tab.id === current}
        tabindex={tab.id === current ? 0 : -1}
        onclick={() => onselect(tab.id)}
        onkeydown={(event) => handleKeyDown(event, index)}
      >
        {tab.label}
      </button>
    {/each}
  </div>
  {@render tools?.()}
</div>
<div role="tabpanel" aria-labelledby="{uid}-{current}">{@render children()}</div>

<style>
  .bar {
    flex: none;
    padding: 0 var(--end, 24px) 0 24px;
    border-bottom: 1px solid var(--line);
  }
  [role="tablist"] {
    gap: 20px;
  }
  button {
    margin-bottom: -1px;
    padding: 8px 0;
    border-bottom: 2px solid transparent;
    color: var(--muted);
    font-weight: 500;
    white-space: nowrap;
  }
  button:hover {
    color: var(--text);
  }
  [aria-selected="true"] {
    border-color: var(--accent);
    color: var(--text);
  }
  [role="tabpanel"] {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
</style>
