<!-- The lines of a diff. `children` renders the text of a line. -->
<script lang="ts" generics="Line extends { kind: DiffLineKind }">
  import type { Snippet } from "svelte";
  import type { DiffLineKind } from "../bindings/DiffLineKind";
  import PaginatedList from "./PaginatedList.svelte";

  type Props = {
    hunks: Line[][];
    pageSize?: number;
    getLineNumber?: (line: Line) => number | null;
    children: Snippet<[Line]>;
  };
  const { hunks, pageSize, getLineNumber, children: lineText }: Props = $props();
  const signs = { same: "", removed: "−", added: "+" };
</script>

<PaginatedList items={hunks.flatMap((hunk, index) => (index > 0 ? [null, ...hunk] : hunk))} size={pageSize}>
  {#snippet children(lines)}
    {#each lines as line, index (index)}
      {#if line}
        <div class="line mono {line.kind}">
          {#if getLineNumber}<span class="number" aria-hidden="true">{getLineNumber(line)}</span>{/if}
          <span class="sign">{signs[line.kind]}</span>
          <span class="text grow wrap">{@render lineText(line)}</span>
        </div>
      {:else}
        <hr />
      {/if}
    {/each}
  {/snippet}
</PaginatedList>

<style>
  .line {
    display: flex;
    padding-right: 8px;
  }
  .number {
    width: 46px;
    color: var(--muted);
    text-align: right;
  }
  .sign {
    width: 24px;
    text-align: center;
  }
  .text {
    tab-size: 2;
    white-space: pre-wrap;
  }
  .removed {
    background: var(--error-soft);
    color: var(--error);
  }
  .added {
    background: var(--good-soft);
    color: var(--good);
  }
  hr {
    margin: 6px 0;
    border: 0;
    border-top: 1px dashed var(--edge);
  }
</style>
