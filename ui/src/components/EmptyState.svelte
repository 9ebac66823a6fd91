<!-- The placeholder for a view that has no items. -->
<script lang="ts">
  import type { LucideIcon } from "@lucide/svelte";
  import type { Snippet } from "svelte";
  import InlineCodeText from "./InlineCodeText.svelte";

  type Props = { icon: LucideIcon; title: string; text: string; level?: 1 | 2; children?: Snippet };
  const { icon: Icon, title, text, level = 2, children }: Props = $props();
</script>

<div class="blank stack">
  <span><Icon size={24} /></span>
  <svelte:element this={`h${level}`} class="title">{title}</svelte:element>
  <p class="muted wrap"><InlineCodeText {text} /></p>
  <div class="row">{@render children?.()}</div>
</div>

<style>
  .blank {
    align-items: center;
    justify-content: center;
    max-width: 460px;
    margin: auto;
    padding: 24px 24px 56px;
    text-align: center;
    text-wrap: balance;
  }
  span {
    display: flex;
    margin-bottom: 8px;
    padding: 14px;
    border-radius: 14px;
    background: var(--accent-soft);
    color: var(--accent);
  }
  .title {
    font-size: 16px;
  }
  .row {
    flex-wrap: wrap;
    justify-content: center;
    margin-top: 12px;
  }
</style>
