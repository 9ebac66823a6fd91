<!-- Renders `text` in chunks, because the layout of megabytes of text blocks the page. -->
<script lang="ts">
  import { MAX_RENDERED_LENGTH } from "../utils/text";
  import { formatCount } from "../utils/labels";

  const { text }: { text: string } = $props();
  let visibleLength = $state(MAX_RENDERED_LENGTH);
</script>

{text.slice(0, visibleLength)}{#if text.length > visibleLength}<button
    type="button"
    class="link"
    onclick={() => (visibleLength += MAX_RENDERED_LENGTH)}
  >
    … {formatCount(text.length - visibleLength, "more character")}
  </button>{/if}
