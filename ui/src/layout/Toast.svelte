<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import InlineCodeText from "../components/InlineCodeText.svelte";
  import StatusIcon from "../components/StatusIcon.svelte";
  import SuggestedActionButton from "../components/SuggestedActionButton.svelte";
  import { navigation } from "../state/navigation.svelte";
  import { toasts } from "../state/toasts.svelte";

  const TIMEOUT_MS = 8000;
  const toast = $derived(toasts.current);

  // A toast does not expire if it has `help` or `action`, or is hovered or focused at the timeout.
  function scheduleDismissal(element: HTMLElement) {
    if (toast?.help || toast?.action) return;
    const timer = setTimeout(() => element.matches(":hover, :focus-within") || toasts.dismiss(), TIMEOUT_MS);
    return () => clearTimeout(timer);
  }
</script>

<div role="status">
  {#if toast}
    <div class="toast {navigation.view}" {@attach scheduleDismissal}>
      <span class="icon"><StatusIcon variant={toast.failed ? "error" : "good"} /></span>
      <div class="body grow">
        <div class="message wrap">
          <p><InlineCodeText text={toast.title} /></p>
          {#if toast.help}<p class="detail"><InlineCodeText text={toast.help} /></p>{/if}
        </div>
        {#if toast.undo}<button class="button small" onclick={toast.undo}>Undo</button>{/if}
        <SuggestedActionButton action={toast.action} />
      </div>
      <button class="icon-button" aria-label="Dismiss" onclick={() => toasts.dismiss()}>
        <X size={14} />
      </button>
    </div>
  {/if}
</div>

<style>
  .toast {
    position: absolute;
    bottom: 12px;
    left: 12px;
    z-index: 400;
    display: flex;
    gap: 8px;
    max-width: 620px;
    padding: 6px 6px 6px 12px;
    border: 1px solid var(--edge);
    border-radius: 10px;
    background: var(--raised);
    box-shadow: var(--shadow);
  }
  /* Limited to the width of the server list, and above its footer. */
  .servers {
    bottom: 44px;
    max-width: clamp(240px, 31vw - 24px, 496px);
  }
  /* In a narrow list, the footer may wrap onto a second line. */
  @media (max-width: 1240px) {
    .servers {
      bottom: 64px;
    }
  }
  /* Below the tabs and their buttons, and clear of the findings and the save bar. */
  .files {
    inset: 50px 16px auto auto;
    max-width: 360px;
  }
  .icon {
    display: flex;
    padding-top: 7px;
  }
  .body {
    display: flex;
    flex-wrap: wrap;
    gap: 0 12px;
  }
  .message {
    max-height: 50vh;
    padding: 5px 0;
    overflow: hidden;
  }
  .body :global(.small) {
    margin: 2px 0;
  }
</style>
