<!-- Renders backtick-delimited spans of `text` as code. `text` is never parsed as HTML. -->
<script lang="ts">
  import GradedText from "./GradedText.svelte";

  const { text }: { text: string } = $props();
</script>

{#each text.split(/`([^`]+)`/) as segment, index (index)}{#if index % 2}<code>
      {segment}
    </code>{:else}<GradedText text={segment} />{/if}{/each}

<style>
  code {
    font-size: 0.94em;
    line-height: 1;
  }
</style>
