<script lang="ts">
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import { sendRequest } from "../../api/client";
  import { toErrorView } from "../../api/errors";
  import type { HistoryItem } from "../../bindings/HistoryItem";
  import ErrorCallout from "../../components/ErrorCallout.svelte";
  import Diff from "../../components/Diff.svelte";
  import InlineCodeText from "../../components/InlineCodeText.svelte";
  import { performAction } from "../../state/changes.svelte";

  const { item, newest }: { item: HistoryItem; newest: boolean } = $props();
  let open = $derived(newest);
  const id = $derived(item.id);
  const Chevron = $derived(open ? ChevronDown : ChevronRight);
  const time = $derived(
    new Date(item.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
  );
</script>

<li class="stack">
  <div class="row">
    <button class="row grow" aria-expanded={open} onclick={() => (open = !open)}>
      <Chevron size={15} />
      <span class="grow">
        <span class={["title", open ? "wrap" : "clip", { muted: item.undone }]}>
          <InlineCodeText text={item.title} />
        </span>
        <span class="detail">
          Change {id} · <time datetime={item.time}>{time}</time>
          {#if item.paths.length}· {item.paths.length > 3
              ? `${item.paths.length} files`
              : item.paths.join(", ")}{/if}
        </span>
      </span>
    </button>
    {#if item.undone}
      <span class="detail">Undone</span>
    {:else}
      <button
        class="button small"
        aria-label="Undo: {item.title}"
        title="Undo only this change"
        onclick={() => performAction({ kind: "revert", changeId: id })}
      >
        Undo
      </button>
    {/if}
    <button
      class="button small"
      aria-label="Restore to before: {item.title}"
      title="Undo this change and all later ones"
      onclick={() => performAction({ kind: "restore", changeId: id }, { review: true })}
    >
      Restore…
    </button>
  </div>
  {#if open}
    {#await sendRequest("getHistoryDiffs", { changeId: id }) then diffs}
      <Diff {diffs} />
    {:catch error}
      <ErrorCallout error={toErrorView(error)} />
    {/await}
  {/if}
</li>

<style>
  li {
    gap: 10px;
  }
  .title {
    display: block;
    font-weight: 500;
  }
</style>
