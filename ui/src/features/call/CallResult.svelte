<!-- The content of a tool's result. Nothing in it is markup or a link. -->
<script lang="ts">
  import type { CallReport } from "../../bindings/CallReport";
  import Callout from "../../components/Callout.svelte";
  import CopyButton from "../../components/CopyButton.svelte";
  import LongText from "../../components/LongText.svelte";
  import PaginatedList from "../../components/PaginatedList.svelte";
  import { formatCount } from "../../utils/labels";
  import ResultImage from "./ResultImage.svelte";

  const KIND_LABELS = new Map([
    ["text", "Text"],
    ["image", "Image"],
    ["audio", "Audio"],
    ["resource", "Resource"],
    ["resource_link", "Link"],
    ["structured", "Structured content"],
    ["error-data", "Error data"],
  ]);

  const { report }: { report: CallReport } = $props();
</script>

{#snippet textBlock(label: string, text: string | undefined)}
  <div>
    <div class="row">
      <span class="detail wrap grow">{label}</span>
      {#if text}<CopyButton {text} label="this part of the result" />{/if}
    </div>
    {#if text}<pre class="mono wrap"><LongText {text} /></pre>{/if}
  </div>
{/snippet}

{#if report.outputSchema}
  {const { valid, message } = $derived(report.outputSchema)}
  <Callout variant={valid === null ? "warning" : valid ? "good" : "error"} {message} />
{/if}
{#each report.warnings as message, index (index)}<Callout variant="warning" {message} />{/each}
<PaginatedList items={report.content}>
  {#snippet children(items)}
    {#each items as { type, text, uri, mimeType, byteCount, data }, index (index)}
      {const size = $derived(byteCount !== undefined && formatCount(byteCount, "byte"))}
      {const omission = $derived(size && !text && !data && "not shown")}
      {@render textBlock(
        [KIND_LABELS.get(type) ?? type, uri, mimeType, size, omission].filter(Boolean).join(" · "),
        text,
      )}
      {#if data}<ResultImage {data} />{/if}
    {/each}
  {/snippet}
</PaginatedList>

<style>
  pre {
    padding: 6px 10px;
    border-radius: 6px;
    background: var(--panel);
    white-space: pre-wrap;
  }
</style>
