<script lang="ts">
  import type { Snippet } from "svelte";
  import type { SuggestedAction } from "../bindings/SuggestedAction";
  import InlineCodeText from "./InlineCodeText.svelte";
  import StatusIcon, { type StatusVariant } from "./StatusIcon.svelte";
  import SuggestedActionButton from "./SuggestedActionButton.svelte";

  type Props = {
    variant: StatusVariant;
    message: string;
    help?: string;
    action?: SuggestedAction | null;
    children?: Snippet;
  };
  const { variant, message, help, action, children }: Props = $props();
</script>

<div class="callout {variant}">
  <div class="text">
    <span>
      <StatusIcon
        {variant}
        size={14}
        label={variant === "error" || variant === "warning" ? variant : undefined}
      />
    </span>
    <p class="wrap"><InlineCodeText text="{message} {help ?? ''}" /></p>
  </div>
  {#if children || action}<div class="row">{@render children?.()}<SuggestedActionButton {action} /></div>{/if}
</div>

<style>
  .callout {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    justify-content: end;
    gap: 4px 10px;
    padding: 5px 6px 5px 10px;
    border-radius: 6px;
    font-size: 12px;
  }
  .text {
    display: flex;
    flex: 1 1 240px;
    gap: 7px;
    padding: 3px 0;
  }
  span {
    display: flex;
    padding-top: 2px;
  }
  .callout :global(.button) {
    flex: 0 1 auto;
    height: auto;
    min-height: 24px;
    max-width: 100%;
    white-space: normal;
    overflow-wrap: anywhere;
  }
  .row {
    gap: 10px;
  }
  .row:not(:has(*)) {
    display: none;
  }
  .hint {
    margin: -3px 0;
    padding-block: 0;
    color: var(--muted);
  }
  .error {
    background: var(--error-soft);
    color: var(--error);
  }
  .warning {
    background: var(--warning-soft);
    color: var(--warning);
  }
  .good {
    background: var(--good-soft);
    color: var(--good);
  }
</style>
