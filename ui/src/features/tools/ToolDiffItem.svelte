<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import type { ToolDiff } from "../../bindings/ToolDiff";
  import DiffHunks from "../../components/DiffHunks.svelte";
  import LongText from "../../components/LongText.svelte";

  const kindLabels = { added: "Added", removed: "Removed", changed: "Changed" };
  const partLabels = {
    description: "Description",
    inputSchema: "Input schema",
    outputSchema: "Output schema",
    annotations: "Annotations",
  };
  const variants = { added: "good", removed: "error", changed: "warning" };

  let { tool, open }: { tool: ToolDiff; open: boolean } = $props();
  const Chevron = $derived(open ? ChevronDown : ChevronRight);
</script>

{#snippet heading()}
  <span
    class="kind"
    style:color="var(--{variants[tool.kind]})"
    style:background="var(--{variants[tool.kind]}-soft)"
  >
    {kindLabels[tool.kind]}
  </span>
  <bdi class="name mono wrap">{tool.name}</bdi>
{/snippet}

<li>
  {#if tool.parts.length === 0}
    <div class="heading row empty">{@render heading()}</div>
  {:else}
    <button type="button" class="heading row" aria-expanded={open} onclick={() => (open = !open)}>
      <Chevron size={15} />
      {@render heading()}
      {#if tool.kind === "changed"}
        <span class="detail">{tool.parts.map(({ part }) => partLabels[part]).join(", ")}</span>
      {/if}
    </button>
  {/if}
  {#each open ? tool.parts : [] as { part, hunks } (part)}
    <figure>
      <figcaption class="detail">{partLabels[part]}</figcaption>
      <DiffHunks {hunks}>
        {#snippet children({ kind, spans })}
          {#each spans as { text, marked }, index (index)}
            <svelte:element this={marked ? "mark" : "span"} class={kind}><LongText {text} /></svelte:element>
          {/each}
        {/snippet}
      </DiffHunks>
    </figure>
  {/each}
</li>

<style>
  :global(.card) > li {
    padding: 0;
    background: var(--page);
  }
  .heading {
    width: 100%;
    padding: 7px 14px;
    outline-offset: -2px;
  }
  button:hover {
    background: var(--panel);
  }
  .empty {
    padding-left: 37px;
  }
  .kind {
    flex: none;
    width: 68px;
    border-radius: 4px;
    font-size: 12px;
    text-align: center;
  }
  .name {
    font-weight: 600;
  }
  figure {
    padding: 0 14px 10px 37px;
  }
  mark {
    border-radius: 2px;
    background: color-mix(in srgb, var(--good) 22%, transparent);
    color: var(--text);
    font-weight: 600;
  }
  mark.removed {
    background: color-mix(in srgb, var(--error) 22%, transparent);
  }
</style>
