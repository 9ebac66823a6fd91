<!-- Replaces the text area if `value` is so long that its layout would take seconds. -->
<script lang="ts">
  import { formatCount } from "../../../utils/labels";

  const PREVIEW_LENGTH = 120;

  type Props = { label: string; pointer: string; value: string; oninput: (value: string) => void };
  const { label, pointer, value, oninput }: Props = $props();
</script>

<div class="grow">
  <code>{value.slice(0, PREVIEW_LENGTH)}…</code>
  <p class="detail">
    {formatCount(value.length, "character")}. Edit this value on the JSON tab.
    <button class="link" aria-label="Clear {label}" data-pointer={pointer} onclick={() => oninput("")}>
      Clear
    </button>
  </p>
</div>

<style>
  div {
    padding: 5px 9px;
  }
  code {
    word-break: break-all;
  }
</style>
