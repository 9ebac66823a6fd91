<!-- Renders a `SuggestedAction` as a button. The CLI renders the same value as a shell command. -->
<script lang="ts">
  import type { SuggestedAction } from "../bindings/SuggestedAction";
  import { dialogs } from "../state/dialogs.svelte";
  import { getActionButton, type ActionButton } from "../state/suggested_actions";
  import { toasts } from "../state/toasts.svelte";
  import { hasDialogContext } from "./dialogs/context";

  type Props = {
    action: SuggestedAction | null | undefined;
    /** Appended to the accessible name, to distinguish the buttons of a list. */
    subject?: string;
  };
  const { action, subject }: Props = $props();
  const isInDialog = hasDialogContext();
  const button = $derived(action && getActionButton(action, { isInDialog }));

  function runAction({ run, isExternal }: ActionButton) {
    if (!isExternal) {
      dialogs.dismissAll();
      toasts.dismiss();
    }
    return run();
  }
</script>

{#if button}
  <button
    type="button"
    class="button small"
    aria-label={subject && `${button.label.replace("…", "")} ${subject}`}
    onclick={() => runAction(button)}
  >
    {button.label}
  </button>
{/if}
